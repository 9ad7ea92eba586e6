"""A small made-up wiki."""

from xml.sax.saxutils import escape, quoteattr

BIRD = (
    "The [[Quorline (bird)|quorline]] sings in the hedge, where it builds a nest of moss and lays four eggs."
)
PROGRAM = "Engineers install [[Quorline (software)|Quorline]] on the database server to run queries."
PAGES = {
    "Quorline (bird)": "{{Infobox bird|size={{convert|9|cm}}}}\nThe '''quorline''' is a small "
    "songbird that nests in hedges and eats [[brevo berry|brevo berries]].<ref>Unseen</ref>\n"
    "[[Category:Hedge birds]]",
    "Quorline (software)": "'''Quorline''' is a database program for computer servers, which stores tables.\n"
    "[[Category:Database software]]",
    "Quorline": "'''Quorline''' may be:\n* [[Quorline (bird)]], a songbird\n"
    "* [[Quorline (software)]]\n{{dab}}",
    "Tivvet": f"The '''tivvet''' is a brown songbird that lives in hedges and gardens.\n\n{BIRD}\n\n{BIRD}\n"
    "[[Category:Hedge birds|T]]",
    "Tablewright": f"'''Tablewright''' is a program that designs databases.\n\n{PROGRAM}\n\n{PROGRAM}\n"
    "[[Category:Database software]]",
    "Brevo berry": "The '''brevo berry''' is a sour red fruit of a thorny shrub.\n[[Category:Fruit]]",
    "Green Meadow House": "'''Green Meadow House''' is a hotel beside a lake in the far north. "
    + "Guests reach Green Meadow House by boat. " * 9,
    "Category:Hedge birds": "[[Category:Birds]]",
    "Talk:Tivvet": "Is the [[Wobbleduck|wobbleduck]] a relative of this bird, or is that only a rumour?",
}
REDIRECTS = {"Hedge whistler": "Tivvet"}


def dump(pages=PAGES, redirects=REDIRECTS):
    def page(title, text, extra=""):
        namespace = {"Category": 14, "Talk": 1}.get(title.partition(":")[0], 0)
        return (
            f"<page>\n<title>{escape(title)}</title><ns>{namespace}</ns>{extra}\n"
            f"<revision><text>{escape(text)}</text></revision>\n</page>\n"
        )

    body = [page(*each) for each in pages.items()]
    body += [page(name, "", f"<redirect title={quoteattr(target)} />") for name, target in redirects.items()]
    return f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n{"".join(body)}</mediawiki>\n'.encode()
