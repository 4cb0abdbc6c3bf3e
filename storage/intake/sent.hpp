#pragma once

#include <concepts>
#include <string_view>
#include <vector>

#include "base/types.hpp"

namespace tally::storage::intake {

/// A column's new value, or none to leave it alone. Texts point into the records.
template <class T>
using New = std::optional<T>;
using NewText = New<std::string_view>;

/// The records of one kind that go into one write of a job's or step's row. A column list takes the fields that are
/// stored as sent straight from them: `column("work_dir", job.starts[&JobStart::work_dir])`.
template <class Record>
class Sent {
public:
    /// The record must outlive this.
    void add(const Record& record) { records_.push_back(&record); }

    /// The number in the last record.
    template <std::integral T>
    New<T> operator[](T Record::* field) const {
        return records_.empty() ? New<T>() : records_.back()->*field;
    }

    /// The text in the last record in which it is not null.
    NewText operator[](Text Record::* field) const {
        const Record* record = last_with(field);
        return record ? NewText(*(record->*field)) : std::nullopt;
    }

    /// The number in the last record in which it is not 0.
    template <std::integral T>
    New<T> unless_zero(T Record::* field) const {
        const Record* record = last_with(field);
        return record ? New<T>(record->*field) : std::nullopt;
    }

private:
    const Record* last_with(auto field) const {
        for (auto record = records_.rbegin(); record != records_.rend(); ++record) {
            if ((*record)->*field) return *record;
        }
        return nullptr;
    }

    std::vector<const Record*> records_;
};

}  // namespace tally::storage::intake
