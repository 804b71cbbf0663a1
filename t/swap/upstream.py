"""Run upstream's consumers, two at a time, each until its group has committed so many messages.

Each line of input is "TOPIC GROUP COUNT ARGUMENT...".  Upstream takes seconds to load, so it is
loaded once, and each consumer is a fork.
"""
import multiprocessing
import multiprocessing.connection
import subprocess
import sys
import time

PATIENCE_SECONDS = 120


def committed(topic, group):
    lines = subprocess.check_output(["kafka-tool", "offsets", topic, group], text=True)
    return sum(max(0, int(line.split()[1])) for line in lines.splitlines())


def supervise(main, topic, group, count, *arguments):
    consumer = multiprocessing.get_context("fork").Process(target=main, args=[arguments])
    consumer.start()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while committed(topic, group) < int(count) and consumer.is_alive() and \
            time.monotonic() < deadline:
        time.sleep(0.5)
    consumer.terminate()
    consumer.join()
    if consumer.exitcode or committed(topic, group) != int(count):
        sys.exit(f"{group} on {topic}: exit {consumer.exitcode} at {committed(topic, group)}")


def run(jobs):
    from snuba.cli import main
    from snuba.core.initialize import initialize_snuba

    initialize_snuba()
    started = []
    for job in jobs:
        running = [each.sentinel for each in started if each.is_alive()]
        if len(running) > 1:
            multiprocessing.connection.wait(running)
        started.append(multiprocessing.get_context("fork").Process(
            target=supervise, args=[main, *job.split()]))
        started[-1].start()
    for each in started:
        each.join()
    return any(each.exitcode for each in started)


if __name__ == "__main__":
    sys.exit(run(sys.stdin.readlines()))
