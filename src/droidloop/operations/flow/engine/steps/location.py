"""Steps that set the device's location."""

from __future__ import annotations

import math
from itertools import pairwise

from droidloop.device.location import Point, move_to, parse_point
from droidloop.formats.maestro import commands
from droidloop.formats.maestro.yaml_tree import FlowError
from droidloop.operations.device.configure import ConfigureDevice
from droidloop.operations.flow.engine.steps.step import Step

# As in Maestro.
_MOVES_PER_LEG = 50
_EARTH_RADIUS_METRES = 6_371_000


def set_location(step: Step, options: commands.SetLocation) -> None:
    step.driver.act(ConfigureDevice(observe=False, location=f"{options.latitude},{options.longitude}"))


def travel(step: Step, options: commands.Travel) -> None:
    points, ctx = list(map(parse_point, options.points)), step.driver.ctx
    if options.speed <= 0:
        raise FlowError("speed must be more than 0.")
    for first in options.points[:1]:
        step.driver.act(ConfigureDevice(observe=False, location=first))
    for start, end in pairwise(points):
        for move in range(1, _MOVES_PER_LEG + 1):
            share = move / _MOVES_PER_LEG
            move_to(ctx.device, (start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share))
            ctx.deadline.sleep(_metres(start, end) / options.speed / _MOVES_PER_LEG)
    for last in options.points[1:][-1:]:
        # Through the driver, so that the next step reads the screen anew and the journal has the end point.
        step.driver.act(ConfigureDevice(observe=False, location=last))


def _metres(start: Point, end: Point) -> float:
    """By the haversine formula."""
    (lat1, lon1), (lat2, lon2) = map(math.radians, start), map(math.radians, end)
    half_chord = math.sin((lat2 - lat1) / 2) ** 2 + math.cos(lat1) * math.cos(lat2) * math.sin((lon2 - lon1) / 2) ** 2
    return 2 * _EARTH_RADIUS_METRES * math.asin(math.sqrt(half_chord))
