package io.deltaclone.model.schema;

/**
 * One name in the source schema and in its clone.
 */
final class Name
{
    /**
     * What the clone's side is measured against: the source's content when it was cloned, or the clone's when it was published.
     *
     * @param behind whether a publish has merged, so that the source has never held just this
     */
    record Base(Content content, boolean behind) {}

    final String text;
    Content source = Content.ABSENT;
    Content clone = Content.ABSENT;
    Base base = new Base(Content.ABSENT, false);
    /**
     * Whether the clone's table is a clone of the base's, and has not been rebuilt.
     */
    boolean linked;
    /**
     * Whether a statement has written to the clone's side since the base, even to no net effect.
     */
    boolean touched;
    /**
     * Whether a publish of it has been reverted since it was cloned.
     */
    boolean reverted;
    /**
     * Whether the source's table has had a CREATE OR REPLACE since the last publish.
     */
    boolean replacedSincePublish;

    Name(String text)
    {
        this.text = text;
    }

    boolean hasOwnWork()
    {
        return !clone.looksLike(base.content());
    }

    boolean sourceHasChanged()
    {
        return !source.equals(base.content());
    }

    void cloneAnew()
    {
        clone = source;
        base = new Base(source, false);
        linked = source instanceof Content.Table;
        touched = false;
        reverted = false;
    }

    @Override
    public String toString()
    {
        return "%s: source %s, clone %s, %s, linked %s, touched %s, reverted %s"
                .formatted(text, source, clone, base, linked, touched, reverted);
    }
}
