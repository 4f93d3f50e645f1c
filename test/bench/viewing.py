"""What the report costs to write, and how much of the speed-up a sample profile keeps."""

from statistics import geometric_mean

from support.process import Command, Job, fresh_folder, run, run_together

from .configs import CONFIGS, Config
from .program import Program
from .programs import BY_NAME
from .report import print_table, print_verdict
from .results import Tables, common_columns
from .sources import digest
from .suite import Plan
from .timing import median_ratio, typical_times
from .workspace import Workspace


def report_phase(plan: Plan) -> None:
    space, sqlite, config = plan.workspace, BY_NAME["sqlite"], CONFIGS["instr-use"]
    space.train(sqlite, config)
    feedback = space.feedback_folder(sqlite, config)
    page = fresh_folder(space.root / "report") / "sqlite.html"
    commands: list[Command] = [[space.tools.instr, "dump", "--json", feedback],
                               [space.tools.instr, "report", "-o", page, feedback]]
    rounds = [{name: outcome.seconds for name, outcome
               in zip(("dump", "report"), run_together([Job(command) for command in commands]))}
              for _ in range(plan.repeat)]
    dump, report = typical_times(rounds, "dump").values()
    print_table(f"SQLite's report, of {page.stat().st_size / 1e6:.1f} MB",
                [["dump --json", f"{dump:.3f} s"], ["report", f"{report:.3f} s"]])
    print_verdict("time over the dump's", report / dump, 5)


def sample_configs(space: Workspace, program: Program) -> list[Config]:
    config = CONFIGS["instr-use"]
    space.train(program, config)
    feedback = space.feedback_folder(program, config)
    text = run([space.tools.instr, "export", "--to=llvm-sample", feedback]).output
    # A build is kept while its flags stay the same, so the name follows the contents.
    profile = feedback.with_name(f"{digest(text)}.sample")
    profile.write_bytes(text)
    use = f"-fprofile-sample-use={profile}"
    return [Config("sample", "plain", extra_flags=(use,)),
            Config("sample-accurate", "plain", extra_flags=(use, "-fprofile-sample-accurate"))]


def sample_phase(plan: Plan) -> Tables:
    ratios = {}
    for program in plan.small_programs:
        configs = [CONFIGS["instr-use"], *sample_configs(plan.workspace, program)]
        rounds = plan.time(program, [CONFIGS["plain"], *configs])
        ratios[program.name] = {c.name: median_ratio(rounds, c.name, "plain") for c in configs}
    return {"ratios": ratios}


def sample_summary(tables: Tables) -> None:
    ratios = tables["ratios"]
    names = common_columns(ratios)
    if not names:
        return
    means = {name: geometric_mean(row[name] for row in ratios.values()) for name in names}
    print_table("Run time over the plain build's",
                [["", *names], *([label, *(f"{row[name]:.3f}" for name in names)]
                                 for label, row in {**ratios, "MEAN": means}.items())])
    for name in names[1:] if means["instr-use"] < 1 else []:
        kept = (1 - means[name]) / (1 - means["instr-use"])
        print(f"  {name} keeps {kept:.0%} of the time saved")
