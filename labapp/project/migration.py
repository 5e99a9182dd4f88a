"""Brings the `project.json` of an older file up to today's format."""

from typing import Any

METRIC_KEYS = {"accuracy": "accuracy", "R²": "r2", "entity F1": "entity_f1"}


def upgraded(described: dict[str, Any]) -> dict[str, Any]:
    """Called before validation. `described["format"]` says which format it was saved in."""
    if described["format"] == 1:
        log = described.get("runs", {})
        for holder in (described, *log.get("runs", ()), *log.get("sweeps", ())):
            _keep_first_rules(holder["project"]["data"])
            if "score_name" in holder:
                holder["metric_key"] = METRIC_KEYS[holder.pop("score_name")]
                del holder["is_share"]
    return described


def _keep_first_rules(data: dict[str, Any]) -> None:
    """Format 1 split copies apart and took outliers as they were. Its weights depend on that."""
    data["split"]["copies_together"] = False
    if data["kind"] == "table":
        data["limit_outliers"] = False
