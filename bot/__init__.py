"""The application: command line, polling, reports, review and the web page."""
