package io.deltaclone.benchmark;

import java.math.BigDecimal;

/**
 * @param greatestShare our time or count, divided by the peer's, may be this at most
 */
record Target(String text, double greatestShare)
{
    static final Target NO_SLOWER = new Target("no slower", 1);
    static final Target NO_MORE = new Target("no more", 1);

    static Target timesFaster(int times)
    {
        return new Target(times + " times faster", 1.0 / times);
    }

    static Target within(double times)
    {
        return new Target("at most " + BigDecimal.valueOf(times).stripTrailingZeros().toPlainString() + " times the time", times);
    }
}
