package dev.millrace.connector.files.internal;

import dev.millrace.connector.files.options.ReadOptions;
import dev.millrace.connector.files.schema.TypeMerger;
import dev.millrace.engine.model.text.Suggestions;
import dev.millrace.engine.spark.Scala;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import javax.xml.XMLConstants;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.parsers.SAXParserFactory;
import javax.xml.transform.stream.StreamSource;
import javax.xml.validation.Validator;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.FailFastMode$;
import org.apache.spark.sql.catalyst.xml.StaxXmlParser;
import org.apache.spark.sql.catalyst.xml.ValidatorUtil;
import org.apache.spark.sql.catalyst.xml.XmlInferSchema;
import org.apache.spark.sql.catalyst.xml.XmlOptions;
import org.apache.spark.sql.catalyst.xml.XmlTokenizer;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import org.xml.sax.Attributes;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.xml.sax.ext.Locator2;
import org.xml.sax.helpers.DefaultHandler;
import scala.Option;

/** The row elements of an XML file, each read by Spark in its own shape and with every value as a string. */
final class XmlRecords implements Closeable {
    /** @param row null if the element breaks the XSD */
    record Element(String text, StructType shape, @Nullable InternalRow row, Supplier<String> place) {}

    private static final int MAX_PARSERS = 1000;

    private final InputStream in;
    private final XmlOptions xml;
    private final XmlTokenizer elements;
    private final XmlInferSchema inference;
    private final @Nullable Validator validator;
    private final Map<StructType, StaxXmlParser> parsers = new HashMap<>();
    private long count;

    XmlRecords(FileSlice file, ReadOptions options) throws IOException {
        var settings = options.only(
                "rowTag",
                "attributePrefix",
                "valueTag",
                "excludeAttribute",
                "ignoreSurroundingSpaces",
                "ignoreNamespace",
                "nullValue");
        settings.putAll(Map.of("inferSchema", "false", "mode", "FAILFAST", "encoding", checkWhole(file, options)));
        this.xml = new XmlOptions(Scala.scalaMap(settings), options.zone(), options.corruptColumn(), true);
        this.inference = new XmlInferSchema(xml, true);
        this.validator =
                options.text("rowValidationXSDPath").map(XmlRecords::validator).orElse(null);
        this.in = file.open();
        this.elements = new XmlTokenizer(in, xml);
    }

    @Nullable
    Element next() throws IOException {
        String text = Scala.optional(elements.next()).orElse(null);
        if (text == null) {
            return null;
        }
        long number = ++count;
        Supplier<String> place = () -> "row element " + number;
        if (!isValid(text)) {
            return new Element(text, new StructType(), null, place);
        }
        DataType found = inference.infer(text, Option.empty()).get();
        var shape = (StructType) TypeMerger.withLeaves(found, leaf -> DataTypes.StringType);
        if (parsers.size() > MAX_PARSERS) {
            parsers.clear();
        }
        StaxXmlParser parser = parsers.computeIfAbsent(shape, this::parser);
        return new Element(
                text,
                shape,
                parser.doParseColumn(text, FailFastMode$.MODULE$, Option.empty())
                        .get(),
                place);
    }

    @Override
    public void close() throws IOException {
        in.close();
    }

    /** Under the session's settings, it would write one element over another whose name differs only in case. */
    private StaxXmlParser parser(StructType shape) {
        var caseSensitive = new SQLConf();
        caseSensitive.setConfString(SQLConf.CASE_SENSITIVE().key(), "true");
        return SQLConf.withExistingConf(caseSensitive, () -> new StaxXmlParser(shape, xml));
    }

    private boolean isValid(String element) throws IOException {
        try {
            if (validator != null) {
                validator.validate(new StreamSource(new StringReader(element)));
            }
            return true;
        } catch (SAXException e) {
            return false;
        }
    }

    private static Validator validator(String path) {
        try {
            return ValidatorUtil.newValidator(ValidatorUtil.getSchema(path));
        } catch (Exception e) {
            throw ReadErrors.of(
                    "The XSD %s is missing or not valid.".formatted(path),
                    "Correct the option rowValidationXSDPath.",
                    e.getMessage());
        }
    }

    /** Spark takes a file that is cut short, or has no such row element, for one that has ended. Gives its encoding. */
    private static String checkWhole(FileSlice file, ReadOptions options) throws IOException {
        var whole = new RecordLimit(file.open(), options.maxRecordBytes());
        var outline = new Outline(options.text("rowTag").orElseThrow(), whole);
        try (whole) {
            SAXParserFactory factory = SAXParserFactory.newDefaultInstance();
            factory.setFeature(XMLConstants.FEATURE_SECURE_PROCESSING, true);
            factory.setFeature("http://apache.org/xml/features/nonvalidating/load-external-dtd", false);
            var source = new InputSource(whole);
            options.text("encoding").ifPresent(source::setEncoding);
            factory.newSAXParser().parse(source, outline);
        } catch (SAXException | ParserConfigurationException e) {
            if (ExceptionUtils.indexOfType(e, java.io.CharConversionException.class) >= 0) {
                throw Lines.wrongEncoding(options.charset());
            }
            throw ExceptionUtils.asRuntimeException(e);
        }
        if (!outline.hasRows && outline.names.size() > 1) {
            throw ReadErrors.of(
                    "It has no element %s.".formatted(outline.rowTag),
                    Suggestions.orElse(outline.rowTag, outline.names, "Correct the option rowTag.")
                            + " The option rowTag is case-sensitive, and includes any namespace prefix.");
        }
        return outline.encoding;
    }

    private static final class Outline extends DefaultHandler {
        private final String rowTag;
        private final RecordLimit limit;
        private final Set<String> names = new HashSet<>();
        private @Nullable Locator2 locator;
        private String encoding = "UTF-8";
        private boolean hasRows;
        private int openRows;

        Outline(String rowTag, RecordLimit limit) {
            this.rowTag = rowTag;
            this.limit = limit;
        }

        @Override
        public void setDocumentLocator(org.xml.sax.Locator given) {
            locator = (Locator2) given;
        }

        @Override
        public void startElement(String uri, String localName, String name, Attributes attributes) {
            if (openRows == 0) {
                limit.startRecord();
            }
            openRows += name.equals(rowTag) ? 1 : 0;
            hasRows |= openRows > 0;
            if (!hasRows) {
                names.add(name);
            }
            encoding = Objects.requireNonNull(locator).getEncoding();
        }

        @Override
        public void endElement(String uri, String localName, String name) {
            openRows -= name.equals(rowTag) ? 1 : 0;
        }
    }
}
