"""Reads and writes coordinates, both as GEO and as Apple's structured location."""

import re

from rcc.ics.syntax import Component, Property
from rcc.ics.text import text_parameter
from rcc.wire.records import Geo

APPLE_LOCATION = "X-APPLE-STRUCTURED-LOCATION"

_NUMBER = r"[+-]?\d{1,12}(?:\.\d+)?(?:e-\d+)?"
_COORDINATES = re.compile(rf"(?:geo:)?({_NUMBER})\\?[;,]\s*({_NUMBER})", re.ASCII | re.IGNORECASE)


def read_geo(component: Component) -> Geo | None:
    for line in (*component.all(APPLE_LOCATION), *component.all("GEO")):
        if match := _COORDINATES.match(line.value.strip()):
            radius = re.fullmatch(_NUMBER, line.parameter("X-APPLE-RADIUS"))
            return Geo(
                latitude=float(match[1]), longitude=float(match[2]), radius=float(radius[0] if radius else 0)
            )
    return None


def apple_location(title: str, geo: Geo | None) -> Property:
    radius = f";X-APPLE-RADIUS={geo.radius}" if geo and geo.radius else ""
    value = f"geo:{geo.latitude},{geo.longitude}" if geo else ""
    return Property(APPLE_LOCATION, f";VALUE=URI{radius}{text_parameter('X-TITLE', title)}", value)


def write_geo(component: Component, title: str, geo: Geo | None) -> None:
    component.remove("GEO", APPLE_LOCATION)
    if geo:
        component.set("GEO", f"{geo.latitude};{geo.longitude}")
        component.put(apple_location(title, geo))
