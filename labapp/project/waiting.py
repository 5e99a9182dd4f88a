"""Work whose network waits for the pretrained weights. Its trained layers are kept meanwhile."""

from contextlib import suppress
from dataclasses import replace

from labapp import pretrained_file
from labapp.project.experiments.runs import RunLog
from labapp.project.saved_run import WaitingRun, unpack_past, unpack_run, within
from labapp.project.work import Work


def lacks_weights(work: Work) -> bool:
    return work.project.graph.has_pretrained and not pretrained_file.is_here()


def waiting_run(work: Work, log: RunLog) -> WaitingRun | None:
    """The run that this work will go on from, unless its network, data or seed has changed."""
    run, project = log.waiting, work.project
    is_same = (
        run
        and run.dataset is work.dataset
        and (run.graph, run.seed) == (project.graph, project.seed)
    )
    return run if is_same and work.checkpoint is None else None


def resumed(work: Work, run: WaitingRun) -> Work:
    plan, rows = work.analysis.plan(), len(work.dataset.split.train)
    newest = unpack_run(run.run, within("run", run.arrays), plan, rows)
    timeline = unpack_past(run.past, within("past", run.arrays), newest, plan, rows)
    return replace(work, checkpoint=newest, timeline=timeline, run_id=run.id)


def woken(work: Work, log: RunLog) -> Work:
    """The work as it is with the weights, if they have come since it was analysed. Or else itself."""
    if work.checkpoint or not work.project.graph.has_pretrained or lacks_weights(work):
        return work
    fresh = replace(work)  # without the analysis that it has cached
    if fresh.plan is None:
        old, new = ([each.message for each in w.analysis.problems] for w in (work, fresh))
        return work if old == new else fresh
    if run := waiting_run(work, log):
        with suppress(ValueError, LookupError, TypeError, OverflowError):  # the file was damaged
            return resumed(fresh, run)
    return fresh.reset()
