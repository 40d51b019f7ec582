; The Windows installer: for one user, without an administrator. The commands are in docs/install.md.
;   DIST  the full path of the folder that holds PyInstaller's "mixwright", and receives the installer
;   FAST  if defined, do not compress, which saves minutes

Unicode true
!ifdef FAST
    SetCompress off
!else
    SetCompressor /SOLID lzma
    SetCompressorDictSize 64
!endif

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh

!searchparse /file "..\core\__init__.py" '__version__ = "' VERSION '"'
!define SOURCE "${DIST}\mixwright"
; These four are all that goes into the chosen folder. Each has the product's name, so none can be the user's.
!define WINDOW "mixwright-window.exe"
!define COMMAND_LINE "mixwright.exe"
!define LIBRARIES "mixwright-files"
!define UNINSTALLER "uninstall-mixwright.exe"
!define APP_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Mixwright"
!define SUFFIX_KEY "Software\Classes\.mixwright"
!define FILE_TYPE "Mixwright.Study"
!define TYPE_KEY "Software\Classes\${FILE_TYPE}"

Name "Mixwright ${VERSION}"
OutFile "${DIST}\Mixwright-${VERSION}-setup.exe"
InstallDir "$LOCALAPPDATA\Programs\Mixwright"
InstallDirRegKey HKCU "${APP_KEY}" InstallLocation
RequestExecutionLevel user
ManifestDPIAware true
AllowSkipFiles off
BrandingText " "
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "Mixwright"
VIAddVersionKey FileDescription "Mixwright Setup"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "GNU General Public License, version 3"

!define MUI_ICON "${SOURCE}\icon.ico"
!define MUI_UNICON "${SOURCE}\icon.ico"
!define MUI_LICENSEPAGE_TEXT_BOTTOM "Mixwright is free software under this licence, and comes with no warranty."
!define MUI_LICENSEPAGE_BUTTON "$(^NextBtn)"
!insertmacro MUI_PAGE_LICENSE "${SOURCE}\LICENSE"
!define MUI_PAGE_CUSTOMFUNCTION_LEAVE CheckFolder
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TEXT "Mixwright is in your Start menu, and .mixwright files now open with it."
!define MUI_FINISHPAGE_RUN "$INSTDIR\${WINDOW}"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your datasets, history and settings stay in $LOCALAPPDATA\Mixwright."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Refuse MESSAGE
    MessageBox MB_OK|MB_ICONEXCLAMATION "${MESSAGE}" /SD IDOK
    Abort
!macroend

; Windows does not let a running program's file be opened for writing.
!macro RequireClosed PROGRAM
    ${DoWhile} ${FileExists} "${PROGRAM}"
        ClearErrors
        FileOpen $0 "${PROGRAM}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "Mixwright is running. Close all its windows, then choose Retry." /SD IDCANCEL IDRETRY`
            Abort "Mixwright is running, so nothing was changed."
        ${EndIf}
    ${Loop}
!macroend

!macro RequireAllClosed FOLDER
    !insertmacro RequireClosed "${FOLDER}\${WINDOW}"
    !insertmacro RequireClosed "${FOLDER}\${COMMAND_LINE}"
!macroend

!macro RemoveProgram FOLDER
    Delete "${FOLDER}\${WINDOW}"
    Delete "${FOLDER}\${COMMAND_LINE}"
    RMDir /r "${FOLDER}\${LIBRARIES}"
    ${If} ${FileExists} "${FOLDER}\${LIBRARIES}\*.*"
        !insertmacro Refuse "Another program is using files in ${FOLDER}\${LIBRARIES}. Close it, or restart Windows, and try again."
    ${EndIf}
    Delete "${FOLDER}\${UNINSTALLER}"
    RMDir "${FOLDER}" ; only if it is empty
!macroend

!macro AnnounceFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
    ${IfNot} ${RunningX64}
    ${OrIfNot} ${AtLeastWin10}
        !insertmacro Refuse "Mixwright needs 64-bit Windows 10 or 11."
    ${EndIf}
FunctionEnd

Function CheckFolder
    ${If} $INSTDIR == "$LOCALAPPDATA\Mixwright"
        !insertmacro Refuse "Mixwright keeps your data in $INSTDIR. Choose another folder for the program."
    ${EndIf}
    CreateDirectory $INSTDIR
    ClearErrors
    GetTempFileName $0 $INSTDIR
    ${If} ${Errors}
        !insertmacro Refuse "You may not write to $INSTDIR. Choose a folder of your own."
    ${EndIf}
    Delete $0
    RMDir $INSTDIR
FunctionEnd

Section
    Call CheckFolder ; a silent install has no folder page
    !insertmacro RequireAllClosed $INSTDIR
    ReadRegStr $1 HKCU "${APP_KEY}" InstallLocation
    ${If} $1 != ""
        !insertmacro RequireAllClosed $1
        !insertmacro RemoveProgram $1
    ${EndIf}
    !insertmacro RemoveProgram $INSTDIR

    ; The uninstaller comes first, so that an install that fails halfway can be removed.
    SetOutPath $INSTDIR
    WriteUninstaller "$INSTDIR\${UNINSTALLER}"
    WriteRegStr HKCU "${APP_KEY}" DisplayName "Mixwright"
    WriteRegStr HKCU "${APP_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${APP_KEY}" DisplayIcon "$INSTDIR\${WINDOW}"
    WriteRegStr HKCU "${APP_KEY}" InstallLocation $INSTDIR
    WriteRegStr HKCU "${APP_KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr HKCU "${APP_KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${APP_KEY}" NoModify 1
    WriteRegDWORD HKCU "${APP_KEY}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${APP_KEY}" EstimatedSize $0

    SetOutPath "$INSTDIR\${LIBRARIES}"
    File /r "${SOURCE}\${LIBRARIES}\*"
    SetOutPath $INSTDIR
    File "${SOURCE}\${WINDOW}" "${SOURCE}\${COMMAND_LINE}"

    CreateShortcut "$SMPROGRAMS\Mixwright.lnk" "$INSTDIR\${WINDOW}"
    WriteRegStr HKCU "${SUFFIX_KEY}" "" "${FILE_TYPE}"
    WriteRegStr HKCU "${TYPE_KEY}" "" "Mixwright study"
    WriteRegStr HKCU "${TYPE_KEY}\DefaultIcon" "" "$INSTDIR\${WINDOW},0"
    WriteRegStr HKCU "${TYPE_KEY}\shell\open" FriendlyAppName "Mixwright"
    WriteRegStr HKCU "${TYPE_KEY}\shell\open\command" "" '"$INSTDIR\${WINDOW}" "%1"'
    !insertmacro AnnounceFileTypes
SectionEnd

Section Uninstall
    !insertmacro RequireAllClosed $INSTDIR
    !insertmacro RemoveProgram $INSTDIR
    Delete "$SMPROGRAMS\Mixwright.lnk"
    ReadRegStr $0 HKCU "${SUFFIX_KEY}" ""
    ${If} $0 == "${FILE_TYPE}"
        DeleteRegKey HKCU "${SUFFIX_KEY}"
    ${EndIf}
    DeleteRegKey HKCU "${TYPE_KEY}"
    DeleteRegKey HKCU "${APP_KEY}"
    !insertmacro AnnounceFileTypes
SectionEnd
