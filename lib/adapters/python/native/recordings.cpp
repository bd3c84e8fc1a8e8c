#include "cdr/decoder.hpp"
#include "endpoints.hpp"
#include "recording.hpp"
#include "sample.hpp"
#include "text.hpp"

namespace floe::python {
namespace {

namespace stored = tools::recording;

/// How the messages of one recorded type become the bytes that were published.
struct Decoding {
    explicit Decoding(const stored::Form& form)
        : layout(std::make_shared<Layout>(form.sample_type())) {
        const stored::Storage storage(layout->type, false);
        if (form.content == stored::Content::samples)
            payload.emplace(storage.payload(), *storage.payload(), stored::cdr::Settings());
        if (storage.header())
            header.emplace(storage.header(), *storage.header(), stored::cdr::Settings());
    }

    /// Null if the message is not of this type.
    std::shared_ptr<Memory> decode(const stored::Entry& entry) const try {
        const auto size =
            payload ? stored::cdr::measure(*payload, entry.payload) : entry.payload.size();
        if (!size || *size > max_variable_size || (header && !entry.header)) return nullptr;
        auto memory = std::make_shared<Memory>(static_cast<std::size_t>(*size),
                                               static_cast<std::size_t>(layout->type.header.size));
        if (header && !stored::cdr::decode(*header, *entry.header, memory->header.data()))
            return nullptr;
        if (payload)
            return stored::cdr::decode(*payload, entry.payload, memory->payload.data()) ? memory
                                                                                        : nullptr;
        entry.payload.copy(reinterpret_cast<char*>(memory->payload.data()), entry.payload.size());
        return memory;
    } catch (const stored::cdr::Unconvertible&) {
        return nullptr;
    }

    std::shared_ptr<Layout> layout;
    std::optional<stored::cdr::Plan> payload;  ///< None if payloads were stored as they are.
    std::optional<stored::cdr::Plan> header;
};

/// The tools' reader throws plain exceptions.
template <class Work>
auto reading(Work work) try {
    return work();
} catch (const py::builtin_exception&) {
    throw;
} catch (const std::runtime_error& error) {
    throw Error(Errc::invalid_argument, error.what());
}

/// One pass over some files. floe._recording lets one thread use it at a time.
class Pass {
public:
    Pass(const py::list& paths, const py::list& globs, std::uint64_t most,
         std::uint64_t start_time) {
        std::vector<std::string> files;
        for (const py::handle path : paths) files.push_back(from_text(path, "a path"));
        for (const py::handle glob : globs) globs_.push_back(from_text(glob, "a topic"));
        const auto report = [this](const std::string& path, const stored::mcap::Damage& found) {
            damage_.push_back(tools::concat(tools::quote(path), ": ", found.what));
        };
        reading([&] { without_gil([&] { recording_.emplace(files, most, report); }); });
        recording_->seek(start_time);
    }

    py::list topics() {
        py::list all;
        for (const auto& [name, topic] : recording_->topics()) {
            if (!matches_any(globs_, name.text)) continue;
            const bool has_type = !name.is_event && !topic.forms.empty();
            all.append(
                py::make_tuple(to_text(name.text), name.is_event, topic.count, topic.missed,
                               has_type ? decoding_of(*topic.forms.front()).layout : nullptr));
        }
        return all;
    }

    py::tuple span() const {
        return py::make_tuple(recording_->start_time(), recording_->end_time());
    }

    /// What has turned out to be wrong since the last call.
    py::list new_damage() {
        py::list texts;
        for (const std::string& text : std::exchange(damage_, {}))
            texts.append(to_text(printable(text)));
        return texts;
    }

    /// The fields of a `floe.Entry`, or None at the end.
    py::object next() {
        while (const auto entry =
                   reading([&] { return without_gil([&] { return recording_->next(); }); })) {
            if (or_hang(PyErr_CheckSignals) != 0) throw py::error_already_set();
            const stored::Name& name = entry->track->name;
            if (!matches_any(globs_, name.text)) continue;
            py::object value;
            py::object header = py::none();
            if (name.is_event) {
                if (const auto id = stored::event_id(entry->payload)) value = py::int_(*id);
            } else if (const Decoding& decoding = decoding_of(*entry->track->form);
                       const auto memory = decoding.decode(*entry)) {
                value = read_payload(*decoding.layout, memory);
                header = read_header(*decoding.layout, memory);
            }
            if (value) {
                return py::make_tuple(to_text(name.text), value, header, entry->log_time,
                                      entry->publish_time, entry->track->publisher, name.is_event);
            }
            if (malformed_.insert(name).second)
                damage_.push_back(tools::concat("some messages of ", tools::quote(name.label()),
                                                " are not of its type, and are left out"));
        }
        return py::none();
    }

private:
    const Decoding& decoding_of(const stored::Form& form) {
        return *reading([&] { return &decodings_.try_emplace(&form, form).first->second; });
    }

    std::vector<std::string> globs_;
    std::vector<std::string> damage_;
    std::set<stored::Name> malformed_;
    std::optional<stored::Recording> recording_;
    std::map<const stored::Form*, Decoding> decodings_;
};

}  // namespace

void bind_recordings(py::module_& module) {
    py::class_<Pass>(module, "Pass")
        .def(py::init<const py::list&, const py::list&, std::uint64_t, std::uint64_t>())
        .def("topics", &Pass::topics)
        .def("span", &Pass::span)
        .def("new_damage", &Pass::new_damage)
        .def("next", &Pass::next);
}

}  // namespace floe::python
