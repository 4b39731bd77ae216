# Configures only where a Kokkos that emmer can use is installed.
cmake_minimum_required(VERSION 3.22)
project(emmer_probe LANGUAGES CXX)
find_package(Kokkos REQUIRED)
include(../../cmake/emmerCheckKokkos.cmake)
