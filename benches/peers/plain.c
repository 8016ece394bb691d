/* What someone who needs one count would write in plain C. Prints the same bytes as dice-sum.
 *
 *   plain tables D F T
 *   plain loop T M STEP:FACES...     each die shows 0, STEP, ..., (FACES - 1) STEP
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The modulus of the tables: a constant, so that the compiler divides by multiplying. */
#define PRIME 1000000007u

static uint32_t times(uint64_t a, uint64_t b) { return a * b % PRIME; }

static uint32_t inverse(uint32_t value) {
    uint32_t result = 1;
    for (uint32_t exponent = PRIME - 2; exponent; exponent /= 2, value = times(value, value))
        if (exponent % 2) result = times(result, value);
    return result;
}

/* The sum of (-1)^k C(dice, k) C(target - k faces - 1, dice - 1) modulo PRIME, from tables of
 * factorials and their inverses. */
static void tables(long dice, long faces, long target) {
    uint32_t *factorial = malloc((target + 1) * sizeof *factorial);
    uint32_t *reciprocal = malloc((target + 1) * sizeof *reciprocal);
    factorial[0] = 1;
    for (long i = 1; i <= target; i++) factorial[i] = times(factorial[i - 1], i);
    reciprocal[target] = inverse(factorial[target]);
    for (long i = target; i > 0; i--) reciprocal[i - 1] = times(reciprocal[i], i);

    uint64_t sum = 0;
    for (long k = 0; k * faces <= target - dice; k++) {
        long top = target - k * faces - 1;
        uint32_t chosen = times(factorial[dice], times(reciprocal[k], reciprocal[dice - k]));
        uint32_t spread = times(factorial[top], times(reciprocal[dice - 1], reciprocal[top - dice + 1]));
        uint32_t term = times(chosen, spread);
        sum += k % 2 ? PRIME - term : term;
    }
    printf("%lu\n", (unsigned long)(sum % PRIME));
}

static uint64_t reduced(uint64_t sum, uint64_t modulus) { return sum >= modulus ? sum - modulus : sum; }

/* The textbook loop: one pass for a die with two faces, and two for any other. */
static void loop(long target, uint64_t modulus, char **dice) {
    uint64_t *ways = calloc(target + 1, sizeof *ways);
    ways[0] = 1;
    for (; *dice; dice++) {
        long step = atol(*dice), faces = atol(strchr(*dice, ':') + 1), width = step * faces;
        if (faces == 2) {
            for (long n = target; n >= step; n--) ways[n] = reduced(ways[n] + ways[n - step], modulus);
            continue;
        }
        for (long n = step; n <= target; n++) ways[n] = reduced(ways[n] + ways[n - step], modulus);
        for (long n = target; n >= width; n--) ways[n] = reduced(ways[n] + modulus - ways[n - width], modulus);
    }
    printf("%llu\n", (unsigned long long)ways[target]);
}

int main(int argc, char **argv) {
    if (argc == 2 && !strcmp(argv[1], "versions")) printf("C compiler %s\n", __VERSION__);
    else if (argc == 5 && !strcmp(argv[1], "tables")) tables(atol(argv[2]), atol(argv[3]), atol(argv[4]));
    else if (argc >= 5 && !strcmp(argv[1], "loop")) loop(atol(argv[2]), strtoull(argv[3], NULL, 10), argv + 4);
    else return 2;
    return 0;
}
