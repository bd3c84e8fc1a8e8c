#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace tools::recording {

/// An open file. Each failure throws, with the file's name.
class File {
public:
    /// A regular file, to read.
    static File open(const std::string& path);
    /// To write. None if it exists, unless it may be replaced.
    static std::optional<File> create(const std::string& path, bool may_replace);
    /// One with no name, on the same disk as `path`.
    static File scratch_beside(const std::string& path);

    File(File&& other) noexcept;
    File& operator=(File&&) = delete;
    ~File();

    const std::string& path() const { return path_; }
    /// As it was when it was opened, with what has been written since.
    std::uint64_t size() const { return size_; }

    /// The bytes must lie within `size()`.
    void read(std::uint64_t offset, char* into, std::size_t count) const;
    void write(std::initializer_list<std::string_view> parts);
    /// Returns once all is on the disk.
    void sync();
    void close();

private:
    File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

    int descriptor_;
    std::string path_;
    std::uint64_t size_ = 0;
};

/// Reads a file in small pieces, with few system calls.
class Window {
public:
    explicit Window(const File& file) : file_(&file) {}

    /// The bytes at `offset`, or as many as the file has. They last until the next call.
    std::string_view at(std::uint64_t offset, std::size_t count);

private:
    const File* file_;
    std::uint64_t start_ = 0;
    std::string bytes_;
};

}  // namespace tools::recording
