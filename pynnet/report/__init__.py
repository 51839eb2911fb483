"""The report: one page of HTML, with its figures and tables also as files for papers."""
