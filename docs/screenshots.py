"""Makes the manual's pictures from the real window, with a scratch store."""

import os
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))

from app.cli import run
from app.runtime.settings import Settings
from core.quality.scope import Scope
from ui.design.batch_dialog import BatchDialog
from ui.importing import start_import
from ui.shell.application import make_application
from ui.shell.window import MainWindow

FOLDER = Path(__file__).with_name("images")
MIX = {"cement": 320.0, "fly_ash": 90.0, "water": 170.0, "superplasticiser": 8.0}
MIX |= {"ggbs": 0.0, "coarse_aggregate": 990.0, "sand": 780.0, "age": 28.0}
MPC_MIX = {"temperature": -10.0, "age": 3.0}
# Invented, with a strength in kgf/cm2 that raises a question.
TABLE = """Mix,CEM I 52.5N,Calcined clay,w/b,River sand,Crushed sand,20 mm stone,Cube 7 d,Cube 28 d
A,340,0,0.52,480,320,1040,275,398
B,290,60,0.50,475,315,1035,262,420
C,380,0,0.45,465,310,1045,341,486
D,310,90,0.43,455,305,1030,330,515
"""


def main() -> None:
    application, window = make_application(), MainWindow(Settings())

    def settle() -> None:
        calm = 0
        while calm < 30:
            application.processEvents()
            time.sleep(0.01)
            calm = calm + 1 if window.workspace.worker.idle else 0

    def page(key: str) -> Any:
        window.show_page(key)
        settle()
        return window.page(key)

    def shoot(key: str, name: str = "") -> None:
        page(key)
        window.grab().save(str(FOLDER / f"{name or key}.png"))

    FOLDER.mkdir(exist_ok=True)
    window.show()
    window.workspace.start()
    predict = page("predict")
    window.workspace.select_material("mpc")
    settle()
    window.workspace.open_mix(MPC_MIX)
    settle()
    predict.results.curve.levels["compressive_strength"].insert("30")
    shoot("predict", "mpc")
    predict.results.curve.type_level("15")
    predict.batch.click()
    settle()
    sheet = window.findChild(BatchDialog)
    night = sheet.night
    assert night
    night.cast.setText("22:00")
    sheet.fields.editors["mixer"][0].setText("25")
    for key, (clock, air) in zip(
        night.times, (("22:00", "-5"), ("01:00", "-14"), ("05:00", "-18")), strict=False
    ):
        night.times[key].setText(clock)
        night.editors[key][0].setText(air)
    night.edited.emit()
    settle()
    sheet.grab().save(str(FOLDER / "cold-night.png"))
    sheet.reject()
    window.workspace.select_material("concrete")
    settle()
    window.workspace.open_mix(MIX)
    predict.predict.click()
    settle()
    level = predict.results.curve.levels["compressive_strength"]
    level.insert("20")
    shoot("predict")
    shoot("explain")
    shoot("design")
    page("design").results.buttons["trials"].click()
    shoot("design", "trials")
    page("design").area.view.buttons["back"].click()
    shoot("home")
    dialog = start_import(window.workspace, window, TABLE)
    settle()
    assert dialog
    dialog.name.setText("invented example")
    dialog.grab().save(str(FOLDER / "import.png"))
    dialog.reject()
    register = FOLDER.with_name("examples") / "simulated-register.csv"
    run(["datasets", "import", str(register), "--material", "concrete", "--name", "simulated register"])
    run(["quality", "--data", "simulated register", "--specified-from-names"])
    window.workspace.refresh("simulated register")
    page("quality").mixes.choose(Scope("C25", ""))
    shoot("quality")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MIXWRIGHT_HOME"] = scratch
        main()
