"""Small iCalendar files, as another program would send them."""


def event(uid, title, start, *lines):
    """An hour in Berlin. `start` is as in `0302T1000`, in 2027."""
    own = [f"UID:{uid}", f"SUMMARY:{title}", f"DTSTART;TZID=Europe/Berlin:2027{start}00", "DURATION:PT1H"]
    return ["BEGIN:VEVENT", *own, *lines, "END:VEVENT"]


def todo(uid, title, *lines):
    return ["BEGIN:VTODO", f"UID:{uid}", f"SUMMARY:{title}", *lines, "END:VTODO"]


def calendar(*components, method=None):
    head = ["BEGIN:VCALENDAR", "VERSION:2.0", *([f"METHOD:{method}"] if method else [])]
    return "\r\n".join([*head, *(line for each in components for line in each), "END:VCALENDAR", ""])
