"""Which offsets a run reads, and whether Kafka still has them."""

from collections.abc import Mapping
from dataclasses import dataclass

from ...errors import SourceError
from ...plan.kafka import Bound, KafkaPlan, Position
from .cluster import Cluster, require_all
from .offsets import Offsets, Partition


@dataclass(frozen=True)
class Ranges:
    start: Offsets
    end: Offsets
    # What `failOnDataLoss: false` let the run pass over.
    lost: list[str]
    topic_ids: Mapping[str, str]


def unread_ranges(cluster: Cluster, plan: KafkaPlan, stored: Offsets | None, known_ids: Mapping[str, str]) -> Ranges:
    partitions = cluster.partitions(plan["selection"])
    earliest, latest = cluster.earliest(partitions), cluster.latest(partitions)
    if stored is None:
        start = _offsets_at(plan["start"], cluster, earliest, latest)
    else:
        # A partition added to a topic that is being read owes every record that it ever had.
        followed = {partition.topic for partition in stored} if "assign" not in plan["selection"] else set()
        start = {each: stored.get(each, 0 if each.topic in followed else earliest[each]) for each in partitions}
    end = _offsets_at(plan["end"], cluster, earliest, latest)

    ids = cluster.topic_ids({partition.topic for partition in partitions}) if plan["availableNow"] else {}
    recreated = sorted(topic for topic in ids if known_ids.get(topic, ids[topic]) != ids[topic])
    lost = [f"Topic '{topic}' was recreated or is on another cluster, so its offsets are void" for topic in recreated]
    start.update({partition: earliest[partition] for partition in partitions if partition.topic in recreated})
    for partition, offset in start.items():
        if loss := _loss(partition, offset, earliest[partition], latest[partition]):
            lost.append(loss)
            start[partition] = earliest[partition]
        if end[partition] > latest[partition] and not plan["availableNow"]:
            lost.append(f"{partition} ends at offset {latest[partition]}, short of the declared end {end[partition]}")
    if lost and plan["failOnDataLoss"]:
        raise SourceError(
            f"{'; '.join(lost)}. To go on with the records that remain, set source.options.failOnDataLoss to false "
            "for one run."
        )
    return Ranges(start, {each: max(start[each], min(end[each], latest[each])) for each in partitions}, lost, ids)


def _loss(partition: Partition, offset: int, earliest: int, latest: int) -> str | None:
    if offset < earliest:
        return f"Kafka has dropped unread offsets {offset} to {earliest - 1} of {partition}"
    if offset > latest:
        return f"{partition} ends at offset {latest}, before the next to read, {offset}: was the topic recreated?"
    return None


def _offsets_at(bound: Bound, cluster: Cluster, earliest: Offsets, latest: Offsets) -> dict[Partition, int]:
    """A position is `earliest`, `latest`, `{offset}` or `{time}`."""
    named = {
        Partition(topic, int(number)): position
        for topic, positions in bound.get("partitions", {}).items()
        for number, position in positions.items()
    }
    require_all(named, earliest, "A starting or ending offset")
    positions = {partition: named.get(partition, bound["others"]) for partition in earliest}
    times = {each: at["time"] for each, at in positions.items() if isinstance(at, dict) and "time" in at}
    by_time = {**latest, **cluster.first_since(times)} if times else latest

    def offset(partition: Partition, position: Position) -> int:
        if isinstance(position, str):
            return (earliest if position == "earliest" else latest)[partition]
        return position["offset"] if "offset" in position else by_time[partition]

    return {partition: offset(partition, position) for partition, position in positions.items()}
