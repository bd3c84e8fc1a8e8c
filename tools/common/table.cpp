#include "table.hpp"

#include <algorithm>
#include <numeric>
#include <ostream>

#include <floe/log.hpp>

#include "typeset.hpp"

namespace tools {
namespace {

constexpr std::size_t column_gap = 2;

}  // namespace

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
    for (const Column& column : columns_) widths_.push_back(width_of(column.title));
}

void Table::add_row(std::vector<Cell> cells) {
    for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i].text = floe::printable(cells[i].text);
        widths_.at(i) = std::max(widths_.at(i), width_of(cells[i].text));
    }
    lines_.push_back({std::move(cells), ""});
    has_rows_ = true;
}

void Table::add_line(const Cell& line) {
    lines_.push_back({{}, {floe::printable(line.text), line.tone}});
}

void Table::fit(std::size_t width) {
    constexpr std::size_t recognisable = 12;
    const auto others = [this] {
        return std::accumulate(widths_.begin() + 1, widths_.end(),
                               column_gap * (widths_.size() - 1));
    };
    while (widths_.size() > 1 && std::min(widths_[0], recognisable) + others() > width) {
        widths_.pop_back();
    }
    widths_[0] = std::min(widths_[0], width - others());
    for (Line& line : lines_) line.text.text = shortened(line.text.text, width);
}

std::string Table::aligned(const std::vector<Cell>& cells) const {
    std::string line;
    for (std::size_t i = 0; i < widths_.size(); ++i) {
        const std::string text = shortened(cells.at(i).text, widths_[i]);
        const std::size_t padding = widths_[i] - std::min(widths_[i], width_of(text));
        const bool left = columns_[i].align == Align::left;
        line.append(left ? 0 : padding, ' ');
        line += painted(text, cells[i].tone);
        line.append((left ? padding : 0) + column_gap, ' ');
    }
    line.erase(line.find_last_not_of(' ') + 1);
    return line;
}

std::ostream& operator<<(std::ostream& out, const Table& table) {
    if (table.has_rows_) {
        std::vector<Cell> titles;
        titles.reserve(table.columns_.size());
        for (const Column& column : table.columns_) titles.emplace_back(column.title, Tone::strong);
        out << table.aligned(titles) << '\n';
    }
    for (const auto& [cells, line] : table.lines_) {
        out << (cells.empty() ? painted(line.text, line.tone) : table.aligned(cells)) << '\n';
    }
    return out;
}

}  // namespace tools
