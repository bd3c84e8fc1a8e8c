#pragma once

// Eigen's types of fixed size are safe in place, and are described as their numbers.

#include <cstddef>
#include <type_traits>

#include "floe/fields.hpp"
#include "floe/traits.hpp"

// Declared only, so floe needs no Eigen.
namespace Eigen {
template <typename, int, int, int, int, int>
class Matrix;
template <typename, int, int, int, int, int>
class Array;
template <typename, int>
class Quaternion;
template <typename, int, int, int>
class Transform;
}  // namespace Eigen

namespace floe {
namespace detail {

template <class Scalar, int Rows, int Columns, int Options,
          bool IsFixed = (Rows > 0 && Columns > 0)>
struct EigenTraits {};

template <class Scalar, int Rows, int Columns, int Options>
struct EigenTraits<Scalar, Rows, Columns, Options, true> {
    static constexpr bool is_vector = Rows == 1 || Columns == 1;
    static constexpr bool is_row_major = (Options & 1) != 0;
    static constexpr std::size_t inner = is_row_major ? Columns : Rows;
    static constexpr std::size_t outer = is_row_major ? Rows : Columns;

    static constexpr bool safe_in_place = std::is_trivially_copyable_v<Scalar>;
    using DescribedAs = std::conditional_t<is_vector, Scalar[outer * inner], Scalar[outer][inner]>;
    static constexpr const char* unit = is_vector      ? ""
                                        : is_row_major ? "row-major"
                                                       : "column-major";
};

template <class Scalar>
struct Quaternion {
    Scalar x, y, z, w;
    friend FLOE_FIELDS(Quaternion, x, y, z, w);
};

}  // namespace detail

template <class Scalar, int Rows, int Columns, int Options, int MaxRows, int MaxColumns>
struct TypeTraits<Eigen::Matrix<Scalar, Rows, Columns, Options, MaxRows, MaxColumns>>
    : detail::EigenTraits<Scalar, Rows, Columns, Options> {};

template <class Scalar, int Rows, int Columns, int Options, int MaxRows, int MaxColumns>
struct TypeTraits<Eigen::Array<Scalar, Rows, Columns, Options, MaxRows, MaxColumns>>
    : detail::EigenTraits<Scalar, Rows, Columns, Options> {};

template <class Scalar, int Options>
struct TypeTraits<Eigen::Quaternion<Scalar, Options>> {
    static constexpr bool safe_in_place = std::is_trivially_copyable_v<Scalar>;
    using DescribedAs = detail::Quaternion<Scalar>;
};

template <class Scalar, int Dimensions, int Mode, int Options>
struct TypeTraits<Eigen::Transform<Scalar, Dimensions, Mode, Options>>
    : TypeTraits<typename Eigen::Transform<Scalar, Dimensions, Mode, Options>::MatrixType> {};

}  // namespace floe
