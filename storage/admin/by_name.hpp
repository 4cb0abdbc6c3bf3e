#pragma once

#include <unordered_map>

#include "storage/admin/names.hpp"

namespace tally::storage::admin {

/// Finds records by name, to attach what another query has read.
template <class Record>
class ByName {
public:
    explicit ByName(std::vector<Record>& records) {
        for (Record& record : records) index_.emplace(folded(text(record.name)), &record);
    }

    /// Null if there is none.
    Record* operator[](const Text& name) const {
        const auto found = index_.find(folded(text(name)));
        return found == index_.end() ? nullptr : found->second;
    }

private:
    std::unordered_map<std::string, Record*> index_;
};

/// Appends to a list that may still be null.
template <class T>
void add_to(List<T>& list, T item) {
    (list ? *list : list.emplace()).push_back(std::move(item));
}

}  // namespace tally::storage::admin
