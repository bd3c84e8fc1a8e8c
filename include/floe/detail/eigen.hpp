#pragma once

// Eigen's types of fixed size are safe in place, and are described as their numbers. Each is known
// by the types that it declares, so floe needs no Eigen.

#include <cstddef>
#include <type_traits>

#include "floe/fields.hpp"
#include "floe/traits.hpp"

namespace floe::detail {

/// A `Matrix` or an `Array`, and not a `Map` or another view of one.
template <class T>
struct KnownTraits<
    T, std::enable_if_t<std::is_same_v<T, typename T::PlainObject> && (T::SizeAtCompileTime > 0)>> {
    using Scalar = typename T::Scalar;
    static constexpr bool is_vector = T::IsVectorAtCompileTime != 0;
    static constexpr bool is_row_major = T::IsRowMajor != 0;
    static constexpr auto rows = static_cast<std::size_t>(T::RowsAtCompileTime);
    static constexpr auto columns = static_cast<std::size_t>(T::ColsAtCompileTime);

    static constexpr bool safe_in_place = std::is_trivially_copyable_v<Scalar>;
    using DescribedAs = std::conditional_t<
        is_vector, Scalar[rows * columns],
        std::conditional_t<is_row_major, Scalar[rows][columns], Scalar[columns][rows]>>;
    static constexpr const char* unit = is_vector      ? ""
                                        : is_row_major ? "row-major"
                                                       : "column-major";
};

/// Whether `T` has just the bytes of `Numbers`, which is one of the above. `Sign` is a type that
/// only its kind declares.
template <class T, class Numbers, class Sign>
using IfMadeOf = std::enable_if_t<KnownTraits<Numbers>::safe_in_place &&
                                  sizeof(T) == sizeof(Numbers) && !std::is_void_v<Sign>>;

template <class Scalar>
struct Quaternion {
    Scalar x, y, z, w;
    friend FLOE_FIELDS(Quaternion, x, y, z, w);
};

/// A `Quaternion`.
template <class T>
struct KnownTraits<T, IfMadeOf<T, typename T::Coefficients, typename T::AngleAxisType>> {
    static constexpr bool safe_in_place = true;
    using DescribedAs = Quaternion<typename T::Scalar>;
};

/// A `Transform`.
template <class T>
struct KnownTraits<T, IfMadeOf<T, typename T::MatrixType, typename T::TranslationPart>>
    : KnownTraits<typename T::MatrixType> {};

}  // namespace floe::detail
