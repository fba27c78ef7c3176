package io.deltaclone.benchmark;

import io.deltaclone.benchmark.Comparison.Figure;

import java.util.List;

import static com.google.common.xml.XmlEscapers.xmlContentEscaper;

/**
 * Draws a pair of bars for each comparison, as SVG. The times span three powers of ten, so each pair has a scale of its own.
 */
final class Chart
{
    private static final int WIDTH = 900;
    private static final int MARGIN = 16;
    private static final int HEADING_HEIGHT = 64;
    private static final int PAIR_HEIGHT = 44;
    private static final int BAR_HEIGHT = 15;
    private static final int BARS_START = 330;
    private static final int LONGEST_BAR = 290;
    private static final String OUR_COLOR = "#0b62c4";
    private static final String PEER_COLOR = "#aab1b9";

    private Chart() {}

    static String draw(List<Comparison> comparisons)
    {
        StringBuilder pairs = new StringBuilder();
        int top = HEADING_HEIGHT;
        for (Comparison found : comparisons) {
            double longest = Math.max(found.ours().median(), found.theirs().median());
            pairs.append(text(MARGIN, top + BAR_HEIGHT + 5, DocsFigures.work(found)))
                    .append(bar(top, found.ours(), longest, OUR_COLOR, "this connector"))
                    .append(bar(top + BAR_HEIGHT + 2, found.theirs(), longest, PEER_COLOR, found.peer()));
            top += PAIR_HEIGHT;
        }
        // The white ground keeps the text readable on a dark page
        return """
               <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s"
                    font-family="sans-serif" font-size="12">
               <rect width="%1$s" height="%2$s" fill="#ffffff"/>
               <text x="%3$s" y="26" font-size="16" font-weight="bold">Seconds for the same work</text>
               <text x="%3$s" y="45">Shorter is better. Each pair of bars has its own scale.</text>
               %4$s</svg>
               """.formatted(WIDTH, top, MARGIN, pairs);
    }

    private static String bar(int top, Figure figure, double longest, String color, String name)
    {
        int length = Math.max(1, (int) Math.round(LONGEST_BAR * figure.median() / longest));
        return "<rect x=\"%s\" y=\"%s\" width=\"%s\" height=\"%s\" fill=\"%s\"/>\n".formatted(BARS_START, top, length, BAR_HEIGHT, color)
                + text(BARS_START + length + 6, top + BAR_HEIGHT - 3, figure.seconds() + " s, " + name);
    }

    private static String text(int x, int y, String markdown)
    {
        return "<text x=\"%s\" y=\"%s\">%s</text>\n".formatted(x, y, xmlContentEscaper().escape(markdown.replace("`", "")));
    }
}
