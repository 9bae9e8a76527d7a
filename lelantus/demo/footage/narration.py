"""What the narrator says. Like real speech, it follows the picture only loosely."""

from random import Random

# About each scene, one sentence to a line.
_LINES = {
    "riders": """Every horse here is out before breakfast.
        A good rider lets the horse set the pace.
        She has been riding horses since she was six.
        The saddle has to fit both horse and rider.
        Back at the stable, the pony is waiting.
        They break into a gallop along the ridge.
        The riding school keeps a dozen horses.
        A young jockey takes the mare out for a gallop.
        It takes months to get a pony used to the saddle.
        The horses know the way back to the stable.
        No jockey wins without trusting the horse.
        Each rider walks the mare round once.
        Riding lessons begin again in spring.
        He bought his first horse at the county fair.""",
    "map": """The map shows how far they have come.
        Our route follows the coast to the north.
        On the weather map, rain is moving east.
        The forecast is brighter across the region.
        Look at the map and the border is obvious.
        No atlas marked the island until last century.
        The route crosses from one continent to the next.
        This map covers the whole region.
        Here is the forecast for the island.
        An old atlas puts the border further south.
        You can trace the whole route on a map.
        Half the continent fits on this one map.
        Keep the compass pointing north, and follow the map.
        They crossed the region by compass alone.""",
    "readers": """She reads a book a week, sometimes two.
        The library is full of students by nine.
        Reading aloud is how the book club begins.
        It is the first novel by a local author.
        Students come here to study their books in peace.
        One more chapter, and then one more.
        Anyone can borrow ten books from the library.
        He turns the pages of his favourite novel.
        The author rewrote that chapter five times.
        An hour of reading goes by quickly.
        Some books run to a thousand pages.
        The library has made reading popular again.
        Every student is given the same book.
        A good book is still hard to put down.""",
    "meal": """The food here is simple and always fresh.
        Dinner is on the table by seven.
        Breakfast comes with strong coffee.
        The restaurant serves food and drinks all day.
        A glass of wine goes well with the meal.
        There is always cake and coffee after lunch.
        Cold drinks are brought to the table first.
        Lunch is the main meal of the day.
        The restaurant buys its food at the market.
        Save some room for cake after dinner.
        Fruit, bread and eggs make a proper breakfast.
        The wine and the food come from one farm.
        Drinks are included with every meal.
        The table is laid for a long lunch.""",
    "wild horses": """Wild horses have grazed here for centuries.
        Nobody has ever put a saddle on this mare.
        The herd moves down the valley in autumn.""",
    "bookshelves": """The library is closed for the holidays.
        Some of these books have not moved in years.
        The archive fills a mile of shelves.""",
    "empty table": """The last guests left an hour ago.
        Not one table is booked tonight.
        The flat is let with its furniture.""",
    "city": """The skyline has changed in just ten years.
        Rents in the city centre keep climbing.
        New towers line the river.
        Two million people live and work downtown.
        The council has approved another office building.
        From the water, the city looks almost calm.
        These buildings stand on the old docks.""",
    "boats": """The boats leave the harbour on the tide.
        A steady wind makes for easy sailing.
        The ferry crosses the bay twice a day.
        Out at sea, the crew settles in.
        Forty yachts have entered the regatta.
        Every boat must be back before dark.
        The sea is rarely this calm.""",
    "mountains": """Snow stays on the peaks until June.
        The mountains rise straight from the lake.
        Climbers allow two days for the summit.
        Pine forest covers the lower slopes.
        The glacier retreats a little every year.
        Few people cross this mountain pass in winter.
        The air gets thin above the valley.""",
    "cars": """Traffic is lighter than usual this morning.
        One new car in five is electric.
        Drivers face another month of roadworks.
        The new road cuts the journey in half.
        Most families here still need two cars.
        The speed limit comes down next week.""",
    "football": """The home team scored in the last minute.
        It was the best football of the season.
        The striker is through on goal.
        Fans filled the stadium for the match.
        The players hardly touched the ball.
        A draw keeps them top of the league.""",
    "night sky": """After dark, the stars take over.
        The moon rises over the camp.
        On a clear night you may see a meteor.
        We pitch the tent far from any lights.
        Astronomers prize these dark skies.""",
    "balloons": """The balloons lift off in still air.
        A pilot can only go where the wind goes.
        The festival fills the sky with colour.
        Each balloon flight lasts about an hour.
        The fields look tiny from the basket.""",
    "studio": """Good evening, here are the headlines.
        Welcome back to the studio.
        Our correspondent has been following the story.
        There is more news after the break.
        The minister declined to be interviewed.
        We begin with a developing story.""",
    "chart": """The figures are up for a third quarter.
        This chart shows where the money goes.
        Prices rose faster than wages.
        The survey points to steady growth.
        Markets closed slightly higher.
        Exports make up the largest share.""",
    "small talk": """It was not always like this.
        Nobody expected it to last so long.
        And that is only the beginning.
        We came back a year later.
        Opinion is still divided.
        It all depends on whom you ask.
        Things move slowly at this time of year.
        But first, a little history.
        That may be about to change.
        For most people, it is an ordinary day.""",
    "figures of speech": """The election is now a two-horse race.
        That summer put the town on the map.
        You will need to book well ahead.
        It is certainly food for thought.
        Prices have been stable since March.
        A new offer is on the table.
        So begins a new chapter for the town.
        The rest should be a piece of cake.
        They are riding a wave of good luck.
        There is no easy route to the top.""",
}


class Narrator:
    """Says every sentence on a subject before repeating one."""

    def __init__(self, random: Random) -> None:
        self._random = random
        self._unsaid: dict[str, list[str]] = {subject: [] for subject in _LINES}

    def narrate(self, scenes: list[str]) -> list[str]:
        """A sentence for each shot of a video."""
        sentences = []
        for index, scene in enumerate(scenes):
            previous, following = scenes[max(index - 1, 0)], scenes[min(index + 1, len(scenes) - 1)]
            subjects = (scene, previous, following, "small talk", "figures of speech")
            sentences.append(self._say(self._random.choices(subjects, weights=(68, 8, 8, 10, 6))[0]))
        return sentences

    def _say(self, subject: str) -> str:
        unsaid = self._unsaid[subject]
        if not unsaid:
            unsaid.extend(_LINES[subject].splitlines())
            self._random.shuffle(unsaid)
        return unsaid.pop().strip()
