"""What a caller is told when the request is at fault. Any other `GreenroomError` is a 503."""


class Refusal(Exception):
    status = 400


class NotFound(Refusal):
    status = 404


class Conflict(Refusal):
    status = 409


class Unsupported(Refusal):
    status = 501

    def __init__(self, what: str) -> None:
        super().__init__(f"Greenroom's Zep API does not support {what}.")
