// Text for a person. All of it is escaped, so that no name, command or message can steer a terminal.
#pragma once

#include "common/os/handle.h"

typedef enum {
    STYLE_PLAIN,
    STYLE_STRONG,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_NAME,
    STYLE_ALARM,
} sb_style;

// Starts as {.stream = ...}. With OS_NONE it only gathers.
typedef struct {
    os_handle stream;
    sb_buffer unsent;
    sb_error failure; // the first one; what follows it is dropped
    bool examined;    // the rest is found out on first use
    bool terminal;
    bool capable; // of moving its cursor
    bool coloured;
} sb_output;

bool output_is_terminal(sb_output *out);
bool output_is_capable(sb_output *out);

// Both escape line breaks too. The second ends the line.
void output_text(sb_output *out, sb_style style, const char *format, ...)
    __attribute__((format(__printf__, 3, 4)));
void output_line(sb_output *out, sb_style style, const char *format, ...)
    __attribute__((format(__printf__, 3, 4)));
void output_break(sb_output *out);
// Part of a line of a file: tabs stay.
void output_content(sb_output *out, sb_style style, sb_bytes text);
// Not escaped: for programs, and for our own control sequences.
void output_raw(sb_output *out, sb_bytes bytes);
// On a terminal, leaves the line and the colours that a command may have left unfinished.
void output_fresh_line(sb_output *out);
void output_flush(sb_output *out);
