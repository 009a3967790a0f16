package dev.millrace.connector.kafka;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.spark.sql.SparkSession;

/** Turns a place to start into offsets, and gives them as a value of {@code startingOffsets}. */
final class KafkaStarts {
    /** What the clocks of producers and their buffering may differ by. */
    private static final long SKEW_MILLIS = Duration.ofMinutes(1).toMillis();

    /** So many records are looked at on each side of a start. */
    private static final int NEIGHBOURS = 5_000;

    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final long EARLIEST = -2;
    private static final long LATEST = -1;

    private KafkaStarts() {}

    public static String latest(SparkSession spark, Map<String, String> options) {
        return Topics.ask(spark, options, topics -> option(topics.latest()));
    }

    /**
     * Kafka finds a time by the records' timestamps, which are their producers' unless the topic has LogAppendTime. Throws
     * where those do not tell what had arrived by then.
     */
    public static String at(SparkSession spark, Map<String, String> options, Instant time) {
        return Topics.ask(spark, options, topics -> {
            Map<TopicPartition, Long> starts = topics.at(partition -> time.toEpochMilli());
            try (KafkaConsumer<byte[], byte[]> consumer = topics.consumer()) {
                starts.forEach((partition, start) -> {
                    if (!isOrderedAround(consumer, partition, start, time.toEpochMilli())) {
                        throw outOfOrder(partition, start, time);
                    }
                });
            }
            return option(starts);
        });
    }

    /** Where a stream without a checkpoint would start, by Spark's order of the options. */
    static Map<TopicPartition, Long> declared(Topics topics, Map<String, String> options) {
        String time = options.get(KafkaReads.START_TIME);
        String times = options.get(KafkaReads.START_TIMES);
        if (time != null) {
            return topics.at(partition -> Long.valueOf(time));
        } else if (times != null) {
            Map<TopicPartition, Long> each = Offsets.parse(times).orElse(Map.of());
            return topics.at(partition -> each.getOrDefault(partition, 0L));
        }
        String written = options.getOrDefault(KafkaReads.START, "").strip();
        Map<TopicPartition, Long> given = Offsets.parse(written).orElse(Map.of());
        long others = written.equalsIgnoreCase("latest") ? LATEST : EARLIEST;
        Map<TopicPartition, Long> starts = new HashMap<>(topics.latest());
        starts.replaceAll((partition, end) -> {
            long offset = given.getOrDefault(partition, others);
            return offset == LATEST ? end : Math.max(0, offset);
        });
        return starts;
    }

    /**
     * The record before the start may have arrived after the time if it is stamped far before an earlier one. The record at the
     * start may have arrived before the time if it is stamped in the future, or far after a later one that predates the time.
     */
    private static boolean isOrderedAround(
            KafkaConsumer<byte[], byte[]> consumer, TopicPartition partition, long start, long time) {
        List<TopicPartition> only = List.of(partition);
        consumer.assign(only);
        consumer.seek(
                partition,
                Math.max(start - NEIGHBOURS, consumer.beginningOffsets(only).getOrDefault(partition, 0L)));
        long end = Math.min(start + NEIGHBOURS, consumer.endOffsets(only).getOrDefault(partition, 0L));
        long newest = 0;
        boolean lastLags = false;
        Instant deadline = Instant.now().plus(TIMEOUT);
        while (consumer.position(partition) < end) {
            if (Instant.now().isAfter(deadline)) {
                throw new TimeoutException("The records of " + partition + " did not arrive.");
            }
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(200))) {
                long stamp = record.timestamp();
                if (record.offset() < start) {
                    lastLags = stamp < newest - SKEW_MILLIS;
                } else if (record.offset() == start && stamp > System.currentTimeMillis() + SKEW_MILLIS) {
                    return false;
                } else if (stamp < time && stamp < newest - SKEW_MILLIS) {
                    return false;
                }
                newest = Math.max(newest, stamp);
            }
        }
        return !lastLags;
    }

    private static ProblemException outOfOrder(TopicPartition partition, long start, Instant time) {
        return new ProblemException(
                Reason.InvalidOption,
                "The timestamps of %s are out of order near offset %d, so they do not tell which records had arrived by %s."
                        .formatted(partition, start, time),
                "Give every partition's offset in place of the time, as in {\"%s\": {\"%d\": %d}}."
                        .formatted(partition.topic(), partition.partition(), start));
    }

    /** Where there is no topic yet, all that comes is new. */
    private static String option(Map<TopicPartition, Long> starts) {
        return starts.isEmpty() ? KafkaReads.EARLIEST : Offsets.json(starts);
    }
}
