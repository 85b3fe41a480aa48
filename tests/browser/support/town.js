// A small history whose facts the tests can count by hand: six birders and six bakers, over ten days.

/** Text that would run, or add an element, if the page ever parsed it as markup. */
export const MARKUP = {
  user: "<img src=x onerror=alert(1)>/?#&",
  tag: "<b>bold</b>",
  place: "<script>alert(1)</script>",
};

/** "Birds", in Hebrew. */
export const HEBREW_TAG = "ציפורים";

/** Nobody uses it before the last hour, when five birders do. */
export const SURGING_TAG = "Waxwing";

const DAYS = 10;

const GROUPS = [
  {
    users: ["birder1", "birder2", "birder3", "birder4", "birder5", MARKUP.user],
    text: "A heron and a kingfisher by the river",
    tags: ["Heron", "Herring", "Kingfisher", HEBREW_TAG, MARKUP.tag],
  },
  {
    users: ["baker1", "baker2", "baker3", "baker4", "baker5", "baker6"],
    text: "Fresh bread and buns from the oven",
    tags: ["Sourdough", "Rye", "Bagel", "Brioche", "Long".repeat(40)],
  },
];

/**
 * @param {number} day
 * @param {number} hour
 */
const time = (day, hour) => new Date(Date.UTC(2025, 2, 1 + day, hour)).toISOString();

/** The first of each group uses only its first tag, and so has the other four left to discover. */
const daily = GROUPS.flatMap(({ users, text, tags }) =>
  users.flatMap((user, place) =>
    Array.from({ length: DAYS }, (_, day) => {
      const used = place === 0 ? [tags[0]] : [tags[0], tags[1 + ((place + day) % 4)]];
      return { id: `${user}-${day}`, user, time: time(day, 8 + place), text, tags: used };
    }),
  ),
);

const surge = (GROUPS[0]?.users ?? [])
  .slice(1)
  .map((user) => ({ id: `${user}-surge`, user, time: time(DAYS - 1, 20), text: "Look!", tags: [SURGING_TAG] }));

const follows = GROUPS.flatMap(({ users }) =>
  users.flatMap((user) =>
    users.filter((target) => target !== user).map((target) => ({ type: "follow", user, target, time: time(0, 8) })),
  ),
);

const profile = { type: "profile", user: MARKUP.user, location: MARKUP.place, age: 41, time: time(0, 8) };

export const TOWN = [...follows, profile, ...daily, ...surge];
