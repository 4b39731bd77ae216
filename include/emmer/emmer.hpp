#pragma once

#include "emmer/fft.hpp"
#include "emmer/gemv.hpp"
#include "emmer/matrix_market.hpp"
#include "emmer/sort.hpp"
#include "emmer/spmv.hpp"
#include "emmer/views.hpp"
