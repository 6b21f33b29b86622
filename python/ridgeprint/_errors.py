class RidgeprintError(Exception):
    """A print, a model or a gallery cannot be used. The message says what to do about it."""

    code: str
    """The kind of failure, such as `no-fingerprint`. It stays the same from release to release."""

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message, code)
        self.code = code

    def __str__(self) -> str:
        return str(self.args[0])

    def _about(self, subject: object) -> "RidgeprintError":
        return RidgeprintError(f"{subject}: {self}", self.code)
