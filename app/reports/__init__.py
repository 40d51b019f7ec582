"""Reports. Each is a `document.Report`, which `document.save_report` writes as PDF or Excel."""
