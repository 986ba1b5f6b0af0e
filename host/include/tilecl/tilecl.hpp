#pragma once

#include <tilecl/array.hpp>
#include <tilecl/context.hpp>
#include <tilecl/create.hpp>
#include <tilecl/dtype.hpp>
#include <tilecl/elementwise.hpp>
#include <tilecl/error.hpp>
#include <tilecl/io.hpp>
#include <tilecl/job.hpp>
#include <tilecl/kernel.hpp>
#include <tilecl/number.hpp>
#include <tilecl/program.hpp>
#include <tilecl/reduce.hpp>
#include <tilecl/reshape.hpp>
#include <tilecl/running.hpp>
#include <tilecl/value.hpp>
