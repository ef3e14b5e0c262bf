#include "host/core/options.h"

#include "common/base/text.h"
#include "common/wire/messages.h"

#include <string.h>

#define ROW(constant, name, value, help) {name, value, help},

static const struct {
    const char *name;
    const char *value;
    const char *help;
} table[] = {SB_OPTIONS(ROW)};

#define COMMON (TAKES(WORKSPACE) | TAKES(STATE_ROOT) | TAKES(POLICY) | TAKES(JSON) | TAKES(HELP))

typedef struct {
    sb_arena *arena;
    const sb_program *program;
    sb_options *options;
    sb_texts words;
    size_t next;
    bool only_operands;
} parser;

static bool takes(const sb_subcommand *subcommand, sb_option option)
{
    return subcommand->operands == OPERANDS_PASSED_ON || ((subcommand->options | COMMON) >> option & 1);
}

static sb_option find_option(const char *word, size_t size)
{
    if (text_equal(word, "-h"))
        return OPTION_HELP;
    if (text_equal(word, "-p"))
        return OPTION_PATCH;
    for (sb_option option = 0; text_starts_with(word, "--") && option < OPTION_COUNT; option++)
        if (bytes_equal(bytes_of(table[option].name), (sb_bytes){(const uint8_t *)word + 2, size - 2}))
            return option;
    return OPTION_COUNT;
}

static SB_RESULT read_option(parser *self, const char *word)
{
    size_t size = strcspn(word, "=");
    sb_option option = find_option(word, size);
    if (option == OPTION_COUNT)
        return error_new(SB_USAGE, "unknown option %.*s", (int)size, word);
    bool valued = *table[option].value;
    if (word[size] && !valued)
        return error_new(SB_USAGE, "--%s takes no value", table[option].name);
    const char *value = word + size + (word[size] == '=');
    if (valued && !word[size] && self->next < self->words.count &&
        !text_starts_with(self->words.items[self->next], "--"))
        value = self->words.items[self->next++];
    if (valued && !*value)
        return error_new(SB_USAGE, "--%s needs %s", table[option].name, table[option].value);
    SB_PUSH(self->arena, &self->options->values[option], value);
    return SB_OK;
}

static SB_RESULT read_subcommand(parser *self, const char *word)
{
    if (text_equal(word, "help"))
        return read_option(self, "--help");
    for (const sb_subcommand *each = self->program->subcommands; each->name; each++)
        if (text_equal(each->name, word))
            self->options->subcommand = each;
    return self->options->subcommand ? SB_OK : error_new(SB_USAGE, "unknown subcommand \"%s\"", word);
}

static SB_RESULT read_word(parser *self, const char *word)
{
    if (!self->only_operands && text_equal(word, "--")) {
        self->only_operands = true;
        return SB_OK;
    }
    if (!self->only_operands && word[0] == '-' && word[1])
        return read_option(self, word);
    if (!self->options->subcommand)
        return read_subcommand(self, word);
    bool is_path = self->only_operands && self->options->subcommand->operands == OPERANDS_AND_PATHS;
    SB_PUSH(self->arena, is_path ? &self->options->values[OPTION_ONLY] : &self->options->operands, word);
    self->only_operands |= self->options->subcommand->operands == OPERANDS_COMMAND;
    return SB_OK;
}

static SB_RESULT check_operands(const sb_subcommand *subcommand, sb_texts given)
{
    sb_operands kind = subcommand->operands;
    if (!given.count && (kind == OPERANDS_ONE || kind == OPERANDS_ONE_OR_TWO || kind == OPERANDS_COMMAND))
        return error_new(SB_USAGE, "%s needs %s", subcommand->name, subcommand->operand_words);
    if (!given.count || kind == OPERANDS_COMMAND || kind == OPERANDS_PASSED_ON)
        return SB_OK;
    size_t most = kind == OPERANDS_NONE ? 0 : kind == OPERANDS_ONE_OR_TWO ? 2 : 1;
    if (given.count > most)
        return error_new(SB_USAGE, "unexpected argument \"%s\"", given.items[most]);
    // To a role an empty name means "the obvious one", which a script's unset variable must not.
    SB_EACH(word, given)
        if (!**word || strlen(*word) > SB_WORDS_MAX)
            return error_new(SB_USAGE, "\"%.40s\" cannot be %s", *word,
                             text_equal(subcommand->operand_words, "PATH") ? "a path" : "an id");
    return SB_OK;
}

static SB_RESULT check(const sb_options *options)
{
    if (option_value(options, OPTION_HELP))
        return SB_OK;
    if (!options->subcommand)
        return error_new(SB_USAGE, "a subcommand is missing");
    for (sb_option option = 0; option < OPTION_COUNT; option++)
        if (option_value(options, option) && !takes(options->subcommand, option))
            return error_new(SB_USAGE, "%s does not take --%s", options->subcommand->name,
                             table[option].name);
    return check_operands(options->subcommand, options->operands);
}

sb_error options_parse(sb_arena *arena, const sb_program *program, sb_texts words, sb_options *options)
{
    *options = (sb_options){0};
    parser self = {.arena = arena, .program = program, .options = options, .words = words};
    sb_error first = SB_OK;
    while (self.next < words.count) {
        sb_error error = read_word(&self, words.items[self.next++]);
        first = first ? first : error;
    }
    return first ? first : check(options);
}

static void list_options(sb_output *out, uint64_t chosen)
{
    SB_SCOPED_ARENA arena = {0};
    for (sb_option option = 0; option < OPTION_COUNT; option++)
        if (chosen >> option & 1)
            output_line(out, STYLE_PLAIN, "  --%-21s  %s",
                        arena_format(&arena, "%s %s", table[option].name, table[option].value),
                        table[option].help);
}

static void list_subcommands(sb_output *out, const sb_program *program)
{
    SB_SCOPED_ARENA arena = {0};
    for (const sb_subcommand *each = program->subcommands; each->name; each++)
        output_line(out, STYLE_PLAIN, "  %-23s  %s",
                    arena_format(&arena, "%s %s", each->name, each->operand_words), each->summary);
    output_break(out);
}

void options_help(sb_output *out, const sb_program *program, const sb_subcommand *subcommand)
{
    const char *operands = subcommand ? subcommand->operand_words : "";
    output_line(out, STYLE_STRONG, "Usage: %s %s [OPTION]...%s%s", program->name,
                subcommand ? subcommand->name : "SUBCOMMAND", *operands ? " " : "", operands);
    output_line(out, STYLE_PLAIN, "%s", subcommand ? subcommand->summary : program->summary);
    output_break(out);
    if (!subcommand)
        list_subcommands(out, program);
    list_options(out, COMMON | (subcommand ? subcommand->options : 0));
}

void options_spell(sb_arena *arena, const sb_options *options, sb_texts *words)
{
    for (sb_option option = 0; option < OPTION_COUNT; option++)
        SB_EACH(value, options->values[option])
            SB_PUSH(arena, words,
                    arena_format(arena, "--%s%s%s", table[option].name, **value ? "=" : "", *value));
    SB_PUSH(arena, words, "--");
    SB_EACH(operand, options->operands)
        SB_PUSH(arena, words, *operand);
}

const char *option_value(const sb_options *options, sb_option option)
{
    sb_texts values = options->values[option];
    return values.count ? values.items[values.count - 1] : NULL;
}

const char *options_operand(const sb_options *options)
{
    return options->operands.count ? options->operands.items[0] : "";
}

sb_error options_exclusive(const sb_options *options, sb_option one, sb_option other)
{
    if (option_value(options, one) && option_value(options, other))
        return error_new(SB_USAGE, "--%s and --%s exclude each other", table[one].name, table[other].name);
    return SB_OK;
}

// Stops at the first byte that is no digit, or once the number is too large for any option.
static uint64_t read_digits(const char **text)
{
    uint64_t number = 0;
    for (; **text >= '0' && **text <= '9' && number <= INT32_MAX; ++*text)
        number = number * 10 + (uint64_t)(**text - '0');
    return number;
}

sb_error option_count(const sb_options *options, sb_option option, uint64_t *count)
{
    const char *text = option_value(options, option), *rest = text;
    if (!text)
        return SB_OK;
    *count = read_digits(&rest);
    if (*rest || *count == 0 || *count > INT32_MAX)
        return error_new(SB_USAGE, "--%s needs a whole number above 0, not \"%s\"", table[option].name, text);
    return SB_OK;
}

// Rounds up, so that a tiny time does not become none at all.
static uint64_t read_thousandths(const char **text)
{
    uint64_t thousandths = 0, beyond = 0;
    for (uint64_t weight = 100; **text >= '0' && **text <= '9'; ++*text, weight /= 10) {
        thousandths += weight * (uint64_t)(**text - '0');
        beyond |= !weight && **text != '0';
    }
    return thousandths + beyond;
}

sb_error option_milliseconds(const sb_options *options, sb_option option, uint64_t *milliseconds)
{
    const char *text = option_value(options, option), *rest = text;
    if (!text)
        return SB_OK;
    *milliseconds = read_digits(&rest) * 1000;
    if (*rest == '.') {
        rest++;
        *milliseconds += read_thousandths(&rest);
    }
    if (*rest || *milliseconds == 0 || *milliseconds > INT32_MAX)
        return error_new(SB_USAGE, "--%s needs seconds, above 0 and at most %d, not \"%s\"",
                         table[option].name, INT32_MAX / 1000, text);
    return SB_OK;
}
