#pragma once

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string>
#include <utility>
#include <vector>

#include "colour.hpp"

namespace tools {

enum class Align : std::uint8_t { left, right };

struct Column {
    std::string title;
    Align align = Align::left;
};

struct Cell {
    Cell(std::string words, Tone colour = Tone::plain) : text(std::move(words)), tone(colour) {}
    Cell(const char* words, Tone colour = Tone::plain) : text(words), tone(colour) {}

    std::string text;
    Tone tone;
};

/// Text in aligned columns. Everything added goes through `floe::printable`, so a caller cannot
/// forget it. Nothing is cut unless `fit` is called: a long name widens its column.
class Table {
public:
    explicit Table(std::vector<Column> columns);

    /// One cell for each column.
    void add_row(std::vector<Cell> cells);

    /// A line that runs across the columns and widens none.
    void add_line(const Cell& line);

    /// Keeps every line within `width` cells: it shortens the first column as far as its names stay
    /// recognisable, then drops columns from the right.
    void fit(std::size_t width);

    bool empty() const { return lines_.empty(); }

    friend std::ostream& operator<<(std::ostream& out, const Table& table);

private:
    /// Has either `cells` or `text`.
    struct Line {
        std::vector<Cell> cells;
        Cell text;
    };

    std::string aligned(const std::vector<Cell>& cells) const;

    std::vector<Column> columns_;
    std::vector<std::size_t> widths_;  ///< Of the columns that show.
    std::vector<Line> lines_;
    bool has_rows_ = false;
};

}  // namespace tools
