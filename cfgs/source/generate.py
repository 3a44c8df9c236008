"""Writes the cfgs, and the tables at the end of README.md."""

import argparse
from pathlib import Path

from cfg_format import text_of
from sets import analysis, basics, hwcounters, model, views

HOME = Path(__file__).resolve().parents[1]
SETS = {
    "views": views,
    "analysis": analysis,
    "hwcounters": hwcounters,
    "model": model,
    "basics": basics,
}
# Scripts read these through paramedir, which prints only two decimals.
IN_NANOSECONDS = ("model/", "views/cuda_activities.cfg", "views/mpi_messages.cfg")
TABLES_FOLLOW = "<!-- source/generate.py writes the rest. -->\n"


def generate(folder: Path) -> None:
    readme = (HOME / "README.md").read_text().partition(TABLES_FOLLOW)[0] + TABLES_FOLLOW
    for name, module in SETS.items():
        (folder / name).mkdir(parents=True, exist_ok=True)
        readme += f"\n## {name}\n\n{module.__doc__}\n\n| Question | cfg | Shows |\n|---|---|---|\n"
        for cfg in module.CFGS:
            path = f"{name}/{cfg.name}.cfg"
            units = "Nanoseconds" if path.startswith(IN_NANOSECONDS) else "Microseconds"
            (folder / path).write_text(text_of(cfg, units))
            readme += f"| {cfg.question} | [`{cfg.name}`]({path}) | {cfg.description} |\n"
    (folder / "README.md").write_text(readme)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=HOME)
    generate(parser.parse_args().folder)
