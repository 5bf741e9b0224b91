"""Errors whose message is meant for the user."""


class TripletalkError(Exception):
    code = "error"


class InvalidInput(TripletalkError):
    code = "invalid_input"


class TooLarge(TripletalkError):
    code = "too_large"


class NotFound(TripletalkError):
    code = "not_found"


class Conflict(TripletalkError):
    code = "conflict"


class Unavailable(TripletalkError):
    """Something that the service needs is down or missing. Trying again later may work."""

    code = "unavailable"
