import argparse

from benchmarks.faults.trial import run_trial

parser = argparse.ArgumentParser()
for option, default in {"exchanges": 1000, "users": 20, "seed": 1, "rounds": 2, "seconds-per-fault": 6}.items():
    parser.add_argument(f"--{option}", type=int, default=default)
parser.add_argument("--seconds-between", type=int, default=0, help="of two faults; by default half as long as one")
result = run_trial(**vars(parser.parse_args()))
for name, value in vars(result).items():
    print(f"{name}: {dict(value) if isinstance(value, dict) else round(value, 1)}")
raise SystemExit(bool(result.problems) or 500 in result.refusals or result.seconds_to_clear > 60)
