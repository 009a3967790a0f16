package dev.millrace.connector.files.internal;

import org.jspecify.annotations.Nullable;

/** What a converter gives in place of a value: the text is not of the type, or can be read in two ways. */
enum FailedConversion {
    OTHER_TYPE(null, ""),
    DAY_OR_MONTH(
            "a date is ambiguous: it could start with the day or with the month, and the file does not show which",
            "Set the option dateFormat, or timestampFormat for a time, to a pattern such as dd/MM/yyyy or MM/dd/yyyy. If files differ in their spelling, set locale instead: en-GB puts the day first, and en-US the month."),
    SHORT_YEAR(
            "a date is ambiguous: its year has two digits, which tell neither its place nor its century",
            "Set the option dateFormat, or timestampFormat for a time, to a pattern such as dd.MM.yy."),
    DECIMAL_MARK(
            "a number is ambiguous: its comma or point could mark decimals or thousands",
            "Set the option locale: en-US reads a decimal point, and de-DE a decimal comma.");

    /** Null unless the value is sound, so that the flow should ask for an option and not rescue it. */
    final @Nullable String ambiguity;

    final String remedy;

    FailedConversion(@Nullable String ambiguity, String remedy) {
        this.ambiguity = ambiguity;
        this.remedy = remedy;
    }
}
