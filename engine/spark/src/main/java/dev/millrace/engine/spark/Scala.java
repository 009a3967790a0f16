package dev.millrace.engine.spark;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import scala.Option;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;
import scala.jdk.javaapi.OptionConverters;

/** Converts between Java's collections and Scala's. */
public final class Scala {
    private Scala() {}

    public static <T> List<T> list(scala.collection.Seq<T> seq) {
        return CollectionConverters.asJava(seq);
    }

    public static <T> Seq<T> seq(List<? extends T> list) {
        return CollectionConverters.asScala(new ArrayList<T>(list)).toList();
    }

    public static <K, V> Map<K, V> javaMap(scala.collection.Map<K, V> map) {
        return CollectionConverters.asJava(map);
    }

    public static <K, V> scala.collection.immutable.Map<K, V> scalaMap(Map<K, V> map) {
        return scala.collection.immutable.Map.from(CollectionConverters.asScala(map));
    }

    /** Defined where the function gives something. */
    public static <A, B> scala.PartialFunction<A, B> partial(Function<A, Optional<B>> function) {
        return scala.Function.unlift(value -> OptionConverters.toScala(function.apply(value)));
    }

    public static <T> Optional<T> optional(Option<T> option) {
        return OptionConverters.toJava(option);
    }
}
