package dev.millrace.engine.spark;

import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.Token;
import org.apache.spark.sql.catalyst.parser.SqlBaseLexer;
import org.apache.spark.sql.catalyst.parser.UpperCaseCharStream;

/** Spark's own lexer, so that Millrace and Spark always agree on where a string or a comment ends. */
public final class Lexer {
    private Lexer() {}

    /** The tokens of any text, with comments and without white space. */
    public static List<SqlToken> withComments(String text) {
        SqlBaseLexer lexer = new SqlBaseLexer(new UpperCaseCharStream(CharStreams.fromString(text)));
        lexer.removeErrorListeners();
        List<SqlToken> tokens = new ArrayList<>();
        // ANTLR counts code points and Java counts chars. Every character is in some token, so lengths add up.
        int start = 0;
        for (Token token = lexer.nextToken(); token.getType() != Token.EOF; token = lexer.nextToken()) {
            String written = token.getText();
            if (token.getType() != SqlBaseLexer.WS) {
                tokens.add(new SqlToken(kind(token.getType(), written), written, start, token.getLine()));
            }
            start += written.length();
        }
        return tokens;
    }

    public static List<SqlToken> tokens(String text) {
        return withComments(text).stream()
                .filter(token -> token.kind() != SqlToken.Kind.COMMENT)
                .toList();
    }

    private static SqlToken.Kind kind(int type, String text) {
        return switch (type) {
            case SqlBaseLexer.SIMPLE_COMMENT -> SqlToken.Kind.COMMENT;
            // An unclosed comment would swallow the statements after it, so it stays in sight and is refused.
            case SqlBaseLexer.BRACKETED_COMMENT -> text.endsWith("*/") ? SqlToken.Kind.COMMENT : SqlToken.Kind.OTHER;
            case SqlBaseLexer.STRING_LITERAL, SqlBaseLexer.DOUBLEQUOTED_STRING -> SqlToken.Kind.STRING;
            case SqlBaseLexer.BACKQUOTED_IDENTIFIER -> SqlToken.Kind.QUOTED_NAME;
            case SqlBaseLexer.INTEGER_VALUE -> SqlToken.Kind.OTHER;
            default ->
                text.codePoints().allMatch(c -> c == '_' || Character.isLetterOrDigit(c))
                        ? SqlToken.Kind.WORD
                        : SqlToken.Kind.OTHER;
        };
    }
}
