/* ---- From a cell's text to its value, as ids-fs reads it ---- */

#define KEY_BYTES {{ key_bytes }} /* A longer cell is no known word. */
#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdefABCDEF"
#define SPACES " \t\n\f\r"

/* Sorted. */
static const struct word blanks[] = {
{% for blank in blanks %}
    { {{ blank | text }}, 0 },
{% endfor %}
};

/* Odd spaces, dashes, and the capitals beyond ASCII that the words have. */
static const struct {
    const char *from, *to;
} folds[] = {
{% for character, folded in folds.items() %}
    { {{ character | text }}, {{ folded | text }} },
{% endfor %}
};

/* With these accents a cell may spell a known word in parts, which only Unicode's tables tell. */
static const char *const marks[] = {
{% for mark in marks %}
    {{ mark | text }},
{% endfor %}
};

static const char *const signs[] = { "+", "-", "\342\210\222", NULL };
static const char *const separators[] = { " ", "'", "\342\200\231", "\302\240", "\342\200\257", NULL };

/* Skips one of these texts, if the text starts with it. */
static const char *skip_any(const char *text, const char *const *choices)
{
    for (; *choices; choices++)
        if (!strncmp(text, *choices, strlen(*choices)))
            return text + strlen(*choices);
    return text;
}

/* Skips a whole number such as 1 234 567, if there is one. `other` may also part its thousands. */
static const char *skip_thousands(const char *text, char other)
{
    size_t first = strspn(text, DIGITS);
    const char *end = text + first, *group;
    while (first >= 1 && first <= 3 && *end) {
        group = *end == other ? end + 1 : skip_any(end, separators);
        if (group == end || strspn(group, DIGITS) != 3)
            break;
        end = group + 3;
    }
    return end > text + first ? end : text;
}

static const char *skip_exponent(const char *text)
{
    const char *digits;
    if (small(*text) != 'e')
        return text;
    digits = text + 1 + (text[1] == '+' || text[1] == '-');
    return is_digit(*digits) ? digits + strspn(digits, DIGITS) : text;
}

/* Skips a % or one of k, M and G, and notes what it multiplies by. */
static const char *skip_unit(const char *text, double *scale)
{
    char letter = *text == ' ' ? small(text[1]) : 0;
    *scale = letter == 'k' ? 1e3 : letter == 'm' ? 1e6 : letter == 'g' ? 1e9 : 1;
    if (*text == '%' || letter == '%')
        *scale = 0.01;
    return *scale == 1 ? text : text + 1 + (*text == ' ');
}

/* Whether a cell is a number with this decimal mark. */
static int has_mark(const char *cell, char mark)
{
    const char *start = skip_any(cell + strspn(cell, SPACES), signs), *end = start;
    double scale;
    if (*start != '0')
        end = skip_thousands(start, mark == '.' ? ',' : '.');
    if (end == start)
        end += strspn(start, DIGITS);
    if (*end == mark && is_digit(end[1]))
        end += 1 + strspn(end + 1, DIGITS);
    end = skip_exponent(end) > end ? skip_exponent(end) : skip_unit(end, &scale);
    return !end[strspn(end, SPACES)];
}

/* The decimal mark to rewrite a cell's number by, or 0 to leave it. */
static char mark_of(const char *cell, enum notation notation)
{
    char own = notation == DECIMAL_COMMA ? ',' : '.', other = own == '.' ? ',' : '.';
    if (notation == DECIMAL_COMMA && has_mark(cell, own))
        return own;
    if ((notation != DECIMAL_POINT && notation != DECIMAL_COMMA) || !strchr(cell, ','))
        return 0;
    return has_mark(cell, own) ? own : has_mark(cell, other) ? other : 0;
}

/* The length of the UTF-8 character that a text starts with, or 0 if it is not one. */
static size_t character_bytes(const char *text)
{
    unsigned char lead = (unsigned char)*text;
    size_t bytes = lead < 0x80 ? 1 : lead < 0xc2 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    for (size_t i = 1; i < bytes; i++)
        if (((unsigned char)text[i] & 0xc0) != 0x80)
            return 0;
    return bytes;
}

/* What a character counts as in a key. `buffer` has room for one. */
static const char *folded(const char *character, size_t bytes, char buffer[])
{
    memcpy(buffer, character, bytes);
    buffer[bytes] = 0;
    *buffer = (unsigned char)*buffer < ' ' ? ' ' : small(*buffer);
    for (int f = 0; bytes > 1 && f < COUNT(folds); f++)
        if (!strcmp(buffer, folds[f].from))
            return folds[f].to;
    return buffer;
}

enum outcome { WHOLE, CUT_SHORT, NOT_UTF8 };

/* Writes a cell's key: trimmed, in small letters, with single spaces and a decimal point.
 * With `by_case`, a letter that was small already gets a < before it. */
static enum outcome write_key(const char *cell, char mark, int by_case, char key[])
{
    size_t length = 0, bytes;
    int spaced = 0;
    for (*key = 0; *cell; cell += bytes) {
        char buffer[5];
        const char *part;
        if (!(bytes = character_bytes(cell)))
            return NOT_UTF8;
        if (mark && *cell == (mark == '.' ? ',' : '.'))
            continue;
        if (by_case && *cell == '<' && is_small(cell[1]))
            continue;
        part = mark && *cell == mark ? "." : folded(cell, bytes, buffer);
        if (*part == ' ') {
            spaced = length > 0;
            continue;
        }
        if (length + strlen(part) + 3 > KEY_BYTES)
            return CUT_SHORT;
        if (spaced)
            key[length++] = ' ';
        if (by_case && is_small(*cell))
            key[length++] = '<';
        while (*part)
            key[length++] = *part++;
        key[length] = 0;
        spaced = 0;
    }
    return WHOLE;
}

/* Reads a cell of nothing but 1 to 16 hexadecimal digits. */
static int read_hexadecimal(const char *cell, double *number)
{
    const char *start = cell + strspn(cell, SPACES), *end = start + strspn(start, HEX_DIGITS);
    if (end == start || end - start > 16 || end[strspn(end, SPACES)])
        return 0;
    *number = (double)strtoull(start, NULL, 16);
    return 1;
}

/* Reads the digits from `start` to `end`. They go to strtod as a whole number with an exponent,
 * since the locale may have another decimal mark. */
static double read_decimal(const char *start, const char *end, const char *exponent)
{
    char text[KEY_BYTES + 16], *out = text;
    long power = *exponent == 'e' ? strtol(exponent + 1, NULL, 10) : 0;
    int in_fraction = 0;
    power = power > 99999999 ? 99999999 : power < -99999999 ? -99999999 : power;
    for (; start < end; start++) {
        in_fraction |= *start == '.';
        if (is_digit(*start) || *start == '-')
            *out++ = *start;
        power -= in_fraction && is_digit(*start);
    }
    *out++ = 'e';
    *out++ = power < 0 ? '-' : '+';
    for (long place = 100000000; place; place /= 10)
        *out++ = (char)('0' + labs(power) / place % 10);
    *out = 0;
    return strtod(text, NULL);
}

/* Reads a key such as 12, -1.5e3, 0x1f, true, 1 500, 2.5 k or 40%. */
static int read_number(const char *key, double *number)
{
    const char *digits = key + (*key == '+' || *key == '-'), *end = skip_thousands(digits, 0);
    int grouped = end > digits, pointed;
    size_t whole = strspn(digits, DIGITS), fraction;
    double scale = 1;

    if (!strcmp(key, "true") || !strcmp(key, "false")) {
        *number = *key == 't';
        return 1;
    }
    if (!strncmp(key, "0x", 2))
        return key[2] != ' ' && read_hexadecimal(key + 2, number);
    end = grouped ? end : digits + whole;
    pointed = *end == '.';
    fraction = pointed ? strspn(end + 1, DIGITS) : 0;
    end += (size_t)pointed + fraction;
    if (grouped || *skip_exponent(end) || !(whole + fraction)) {
        if (!whole || (pointed && !fraction) || *(grouped ? end : skip_unit(end, &scale)))
            return 0;
        if (scale != 1 && (*key == '+' || (*key == '-' && scale > 1)))
            return 0;
    }
    *number = read_decimal(key, end, end) * scale;
    return 1;
}

/* The quick way for most cells. Up to 15 digits, one division rounds as strtod does. */
static int read_plain_number(const char *cell, double *number)
{
    uint64_t digits = 0, divisor = 1;
    int count = 0, pointed = 0;
    for (; *cell; cell++) {
        if (*cell == '.' && !pointed++)
            continue;
        if (!is_digit(*cell) || ++count > 15)
            return 0;
        digits = digits * 10 + (uint64_t)(*cell - '0');
        divisor *= pointed ? 10 : 1;
    }
    *number = (double)digits / (double)divisor;
    return count > 0;
}

static double value_of_number(const struct column *column, double number)
{
    if (!isfinite(number))
        return column->blank;
    for (int n = column->first_number; n < column->first_number + column->numbers; n++)
        if (numbers[n].number == number)
            return numbers[n].value;
    return column->kind == NUMERIC ? number : column->other;
}

static int compare_word(const void *key, const void *word)
{
    return strcmp((const char *)key, ((const struct word *)word)->key);
}

static const struct word *find_word(const char *key, const struct word table[], int count)
{
    return (const struct word *)bsearch(key, table, (size_t)count, sizeof *table, compare_word);
}

static int has_accent(const char *key)
{
    for (int m = 0; m < COUNT(marks); m++)
        if (strstr(key, marks[m]))
            return 1;
    return 0;
}

int detector_read(int c, const char *cell, double *value)
{
    const struct column *column = &columns[c];
    const struct word *word;
    char key[KEY_BYTES];
    enum outcome outcome;
    double number;

    if (column->notation == HEXADECIMAL ? read_hexadecimal(cell, &number)
        : column->notation != DECIMAL_COMMA && read_plain_number(cell, &number)) {
        *value = value_of_number(column, number);
        return 0;
    }
    outcome = write_key(cell, mark_of(cell, column->notation), 0, key);
    if (outcome == NOT_UTF8 || (outcome == CUT_SHORT && !key[strspn(key, DIGITS "+-.e '\342\200\231")]))
        return -1;
    if (read_number(key, &number)) {
        *value = value_of_number(column, number);
        return 0;
    }
    if (find_word(key, blanks, COUNT(blanks))) {
        *value = column->blank;
        return 0;
    }
    if (column->notation == CASE_SENSITIVE)
        write_key(cell, 0, 1, key);
    word = find_word(key, words + column->first_word, column->words);
    if (!word && (column->kind == NUMERIC || (column->kind == CATEGORY && has_accent(key))))
        return -1;
    *value = word ? word->value : column->other;
    return 0;
}
