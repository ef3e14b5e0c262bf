// Things that a confined process must be unable to do. Each is aimed only at what its caller names.
#pragma once

// `words` is an attempt's name and its operands, ending in NULL. Prints `done` or the name of the
// error, and returns an exit code that is 0 in both cases.
int attempt_and_report(char **words);
