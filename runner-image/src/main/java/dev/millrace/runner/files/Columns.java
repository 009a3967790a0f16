package dev.millrace.runner.files;

import dev.millrace.report.ProblemException;
import dev.millrace.report.Reason;
import dev.millrace.runner.files.landing.LandedFile;
import dev.millrace.runner.files.landing.PartitionFolders;
import dev.millrace.runner.files.options.DataFormat;
import dev.millrace.runner.files.options.Evolution;
import dev.millrace.runner.files.options.FileRead;
import dev.millrace.runner.files.options.ReadOptions;
import dev.millrace.runner.files.schema.Growth;
import dev.millrace.runner.files.schema.Hints;
import dev.millrace.runner.files.schema.Shapes;
import dev.millrace.runner.files.schema.Typing;
import dev.millrace.runner.spark.formats.TextValues;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** Decides a read's columns from what its files hold and what its options say. */
record Columns(ReadOptions options, ReadPaths paths, Survey survey) {
    static final int SAMPLE_FILES = 1000;
    private static final long SAMPLE_BYTES = 50L << 30;

    /** A batch read looks at all files. A stream looks at the first ones, and evolves from there. */
    StructType infer(List<LandedFile> files) {
        List<LandedFile> sample = options.streaming() ? FileStream.first(files, SAMPLE_FILES, SAMPLE_BYTES) : files;
        Map<String, StructType> shapes = survey.of(sample, Set.of());
        StructType found = typing().columns(merged(shapes.values()));
        if (found.isEmpty() && !shapes.isEmpty() && sample.size() < files.size()) {
            found = typing().columns(merged(survey.of(files, Set.of()).values()));
        }
        if (found.isEmpty()) {
            throw new ProblemException(paths.first().waiting());
        } else if (List.of(found.fieldNames()).equals(List.of(options.corruptColumn()))) {
            throw new ProblemException(
                    Reason.UnreadableFile,
                    "There is no valid %s record in %s."
                            .formatted(options.format().label(), sample.get(0).display()),
                    "Check the option format, or correct the file.");
        }
        return withPartitions(withoutNeedlessCorrupt(found), sample);
    }

    /** As in Spark, the columns of folders come last. Those that the option schema names keep their types. */
    StructType withPartitions(StructType columns, List<LandedFile> files) {
        StructType partitions = new Typing(Typing.Empty.STRING, false, options.hints()).columns(partitions(files));
        StructType all = Shapes.keep(columns, name -> Shapes.indexOf(partitions, name, false) < 0);
        for (StructField partition : partitions.fields()) {
            int declared = options.has("schema") ? Shapes.indexOf(columns, partition.name(), false) : -1;
            all = all.add(declared < 0 ? partition : columns.fields()[declared]);
        }
        return all;
    }

    /** Adds what the options ask for. Applying it twice changes nothing. */
    StructType complete(StructType columns) {
        var asked = new ArrayList<>(options.partitionColumns().orElse(List.of()));
        if (!options.has("schema")) {
            options.text("columnNameOfCorruptRecord").ifPresent(asked::add);
        }
        StructType complete = options.hints().complete(columns);
        for (String name : asked) {
            complete = Shapes.indexOf(complete, name, false) < 0 ? complete.add(name, DataTypes.StringType) : complete;
        }
        return Shapes.keep(
                complete,
                name -> options.rescuedColumn().filter(name::equalsIgnoreCase).isEmpty());
    }

    StructType evolve(StructType columns, List<LandedFile> files) {
        Evolution mode = options.evolution();
        if (!options.format().hasColumns() || !(mode.addsColumns() || mode == Evolution.FAIL)) {
            return columns;
        }
        var growth = new Growth(options.shapes(), typing(), mode == Evolution.WIDEN);
        Hints hints = options.hints();
        Set<String> settled = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        Arrays.stream(columns.fields())
                .filter(field -> hints.mention(field.name()) || !growth.mayChange(field.dataType()))
                .forEach(field -> settled.add(field.name()));
        Map<String, StructType> shapes = survey.of(files, settled);
        StructType folders = Shapes.keep(partitions(files), name -> Shapes.indexOf(columns, name, false) >= 0);
        UnaryOperator<StructType> grow = shape -> complete(growth.apply(
                growth.apply(columns, folders),
                Shapes.keep(withoutNeedlessCorrupt(shape), name -> Shapes.indexOf(folders, name, false) < 0)));
        StructType grown = grow.apply(merged(shapes.values()));
        if (mode == Evolution.FAIL && !grown.equals(columns)) {
            shapes.forEach((path, shape) -> refuseNew(path, Growth.changes(columns, grow.apply(shape))));
        }
        return grown;
    }

    private StructType merged(Collection<StructType> shapes) {
        return shapes.stream().distinct().reduce(new StructType(), options.shapes()::merge);
    }

    private Typing typing() {
        boolean sorted = options.format() == DataFormat.JSON || options.format() == DataFormat.XML;
        return new Typing(empty(), sorted, options.hints());
    }

    /** Where no later value can give a column its type, STRING at least holds any. */
    private Typing.Empty empty() {
        if (options.flag("dropFieldIfAllNull", false)) {
            return Typing.Empty.DROPPED;
        } else if (options.format().isParsed()
                && (!options.infersTypes() || options.flag("primitivesAsString", false) || paths.arePlain())) {
            return Typing.Empty.STRING;
        } else if (!options.streaming()) {
            return Typing.Empty.VOID;
        }
        return options.evolution().addsColumns() ? Typing.Empty.OPEN : Typing.Empty.STRING;
    }

    /** A survey reports malformed records as the corrupt-record column, which is needed if they have no other place. */
    private StructType withoutNeedlessCorrupt(StructType found) {
        boolean placed = options.rescuedColumn().isPresent()
                || options.has("badRecordsPath")
                || options.is("mode", "DROPMALFORMED")
                || options.is("mode", "FAILFAST");
        return placed && options.format().isParsed()
                ? Shapes.keep(found, name -> !name.equals(options.corruptColumn()))
                : found;
    }

    private StructType partitions(List<LandedFile> files) {
        PartitionFolders folders = paths.folders(files);
        var values = TextValues.forFolders(options);
        var types = new LinkedHashMap<String, DataType>();
        files.stream()
                .flatMap(file -> folders.of(file.path()).entrySet().stream())
                .distinct()
                .forEach(folder -> {
                    DataType soFar = types.getOrDefault(folder.getKey(), DataTypes.NullType);
                    // In month=01 the zero only pads, and Spark gives a number. In zip=02139 it is part of the value.
                    String text =
                            paths.arePlain() ? folder.getValue().replaceFirst("^0(?=\\d$)", "") : folder.getValue();
                    types.put(folder.getKey(), values.infer(soFar, text));
                });
        boolean typed = options.infersTypes() || options.spelling() == FileRead.Spelling.PATH;
        StructType partitions = new StructType();
        for (var type : types.entrySet()) {
            partitions = partitions.add(type.getKey(), typed ? type.getValue() : DataTypes.StringType);
        }
        return partitions;
    }

    private void refuseNew(String path, List<String> added) {
        if (!added.isEmpty()) {
            throw new ProblemException(
                    Reason.UnreadableFile,
                    "The file %s has new columns (%s), and schemaEvolutionMode is failOnNewColumns."
                            .formatted(LandedFile.display(path), String.join(", ", added)),
                    "Add them to %s, or remove the file.".formatted(options.has("schema") ? "schema" : "schemaHints"));
        }
    }
}
