# The tag for each kind of code file
LANGUAGES = {
    ".py": "python", ".java": "java", ".js": "javascript", ".cs": "c#", ".sql": "sql", ".c": "c",
    ".cpp": "c++", ".ts": "typescript", ".rb": "ruby", ".go": "go", ".rs": "rust", ".php": "php",
    ".sh": "bash", ".r": "r", ".kt": "kotlin", ".swift": "swift", ".html": "html", ".css": "css",
}  # fmt: skip
