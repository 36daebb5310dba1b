"""Nothing is lost or doubled under faults: python -m benchmarks.faults [--exchanges 1000 --users 20 --seed 1]"""
