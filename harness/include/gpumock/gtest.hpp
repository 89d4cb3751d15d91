// Everything that a GoogleTest test needs. Link gpumock::gtest.
#pragma once

#include <gpumock/calls.hpp>
#include <gpumock/contexts.hpp>
#include <gpumock/findings.hpp>
#include <gpumock/fixture.hpp>
#include <gpumock/graphs.hpp>
#include <gpumock/launches.hpp>
#include <gpumock/objects.hpp>
#include <gpumock/schedules.hpp>
#include <gpumock/spy.hpp>
#include <gpumock/stand_in.hpp>
#include <gpumock/sweep.hpp>
