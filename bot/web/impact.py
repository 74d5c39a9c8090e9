"""The page of `bot impact`."""

from flask import Blueprint, abort, request

from bot.reports.impact import phrases
from bot.reports.impact.comparing import gather
from bot.web.context import render, services
from storage.readings import SPANS

routes = Blueprint("impact", __name__)


@routes.get("/impact")
def show() -> str:
    """`days` and `measure` choose what is plotted by site and by week."""
    days, measure = request.args.get("days"), request.args.get("measure", "answers")
    if days not in (None, *map(str, SPANS)) or measure not in phrases.MEASURES:
        abort(400, f"days must be 1, 7 or 30, and measure one of {', '.join(phrases.MEASURES)}")
    home = services().home
    with home.connect() as db:
        impact = gather(db, home.clock.now())
    chosen = {"days": int(days or impact.usual_days), "measure": measure}
    return render("impact.html", impact=impact, phrases=phrases, **chosen)
