"""One run: people talk while every fault happens, in a seeded order."""

import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from random import Random

from benchmarks.faults.outside import Outside
from benchmarks.faults.people import Person
from benchmarks.faults.rig import FAULTS, running_rig
from tests.support.client import wait_for


@dataclass
class Result:
    exchanges: int
    actions: Counter
    answers_during: Counter
    refusals: Counter
    seconds_to_clear: float
    failed_jobs: Counter
    problems: Counter


def run_trial(exchanges, users, seed, rounds, seconds_per_fault, seconds_between=0):
    """Further faults follow the `rounds` until there are enough exchanges, so the talk ends with the last fault."""
    random, faults_over, windows = Random(seed), threading.Event(), []
    faults = (fault for _ in count() for fault in random.sample(FAULTS, len(FAULTS)))
    planned = rounds * len(FAULTS)
    pause = planned * seconds_per_fault * users / exchanges
    with Outside(seed) as outside, running_rig() as rig, ThreadPoolExecutor(users) as pool:
        people = [Person(rig.stack, number, seed, outside) for number in range(users)]
        talks = [pool.submit(each.talk, lambda: not faults_over.is_set(), pause) for each in people]
        try:
            while len(windows) < planned or sum(len(each.acknowledged) for each in people) < exchanges:
                print(sum(len(each.acknowledged) for each in people), "exchanges", file=sys.stderr)
                if any(talk.done() for talk in talks):
                    break
                fault, started = next(faults), time.monotonic()
                getattr(rig, fault)(seconds_per_fault, random)
                windows.append((fault, started, time.monotonic()))
                time.sleep(seconds_between or seconds_per_fault / 2)
        except KeyboardInterrupt:
            print("Stopping early. What was stored is still checked.", file=sys.stderr)
        finally:
            faults_over.set()
            outside.is_steady = True
        for talk in talks:
            talk.result()
        for person in people:
            person.client.settle(seconds=1800)
        seconds_to_clear = time.monotonic() - windows[-1][2]
        failed_jobs = _retry_failed_jobs(people)
        wait_for(lambda: all(person.reminders_delivered() for person in people), "the last reminders", seconds=700)
        answered = [at for person in people for at in person.answered_at]
        return Result(
            exchanges=len(answered),
            actions=sum((person.actions for person in people), Counter()),
            answers_during=Counter(fault for fault, start, end in windows for at in answered if start < at < end),
            refusals=sum((person.refusals for person in people), Counter()),
            seconds_to_clear=seconds_to_clear,
            failed_jobs=failed_jobs,
            problems=sum((person.problems() for person in people), Counter()),
        )


def _retry_failed_jobs(people):
    """An extraction that met only nonsense keeps the sentence itself and shows as failed. A retry completes it."""
    causes = Counter()
    for person in people:
        for job in person.client.items("/jobs", status="failed"):
            causes[job["error"]] += 1
            person.client.post(f"/jobs/{job['id']}/retry")
    for person in people:
        person.client.settle(seconds=1800)
    return causes
