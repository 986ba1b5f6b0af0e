#pragma once

/* Marks what libtilecl exports. Everything else in it is hidden. */
#define TILECL_API __attribute__((visibility("default")))
