// A console speaks UTF-16 and has keys, where a stream has bytes.
#pragma once

#include "common/os/handle.h"

SB_RESULT console_send(os_handle console, sb_bytes bytes);
SB_RESULT console_receive(os_handle console, void *into, size_t size, size_t *got);
// Whether something was typed. It drops other events, each of which would wake a waiter.
bool console_has_keys(os_handle console);
// Makes it understand escape sequences, if the stream is one.
void console_prepare_output(os_handle stream);
