package dev.millrace.engine.python;

import dev.millrace.engine.language.PythonReader;
import java.util.List;

/** A piece of code as Python takes it. Its name is the file name in Python's own errors. */
record Cell(String name, String text) {
    static List<Cell> of(PythonReader.File file) {
        return file.cells().stream()
                .map(cell -> new Cell(cell.source().source(), cell.text()))
                .toList();
    }
}
