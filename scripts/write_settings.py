"""Writes the settings' schema into the manual. With --check, fails where that is out of date."""

import json
import re
import sys
from pathlib import Path

from infilld.settings.schema import USER_ONLY, Settings
from infilld.settings.wording import allowed_values

REPOSITORY = Path(__file__).parents[1]
PROPERTIES = Settings.model_json_schema()["properties"]


def manual(current: str) -> str:
    rows = ["| Key | Default | Values | Meaning |", "| --- | --- | --- | --- |"]
    for key, schema in PROPERTIES.items():
        name = f"`{key}` †" if key in USER_ONLY else f"`{key}`"
        meaning = schema["description"].replace("|", r"\|")
        default = json.dumps(schema["default"])
        rows.append(f"| {name} | `{default}` | {allowed_values(key)} | {meaning} |")
    return re.sub(r"\| Key \|.*\n(\|.*\n)*", lambda _: "\n".join(rows) + "\n", current)


def main() -> None:
    for name, rewritten in {"docs/settings.md": manual}.items():
        path = REPOSITORY / name
        current = path.read_text(encoding="utf-8")
        if "--check" not in sys.argv:
            path.write_text(rewritten(current), encoding="utf-8")
        elif rewritten(current) != current:
            sys.exit(f"{name} is out of date. Run: uv run scripts/write_settings.py")


if __name__ == "__main__":
    main()
