# Textbook drum patterns, written and labelled by a language model. None was taken from a corpus.
#
# A style is a list of feels, drawn by `weight`. A loop plays each of a feel's parts with the given
# `chance`, on one of its `drums` (General MIDI pitches), from one of its `bars`. A bar is an even
# grid: X is an accent, x a plain hit, o a soft hit, O an open hi-hat and ? a hit that a third of
# loops play. A | starts a second bar.
rock:
  - weight: 7
    bpm: [80, 170]
    parts:
      - &rock_cymbal
        drums: [42, 42, 42, 42, 42, 42, 46, 51, 51, 49, 53, 43, 56]
        chance: 0.95
        bars: "XxXxXxXx xxxxxxxx xxxxxxxx xxxxxxxO xxxOxxxO xxxxxOxx xxxx xxxx XxXxXxXx|XxXxXxXO"
      - &backbeat
        drums: [38, 38, 38, 40, 40]
        bars: ".X.X .X.X .X.X .X.X .X.X ..X?..X? ..Xx..X. ..X...Xx ....X.......X.??"
      - &rock_kick
        drums: [36]
        bars: "X.X. X...Xx.. X?.?X?.? X?.?X?.? X..xX... X..xXx.. Xx..Xx.. X..x.x.? Xx.x.x.? xxxx
               X.....x.X....... X.x....xX.?..... X.?....xX.x...?. X..x..x.X.?..... X...Xx..|X..xXx.?"
      - &crash {drums: [49, 57], chance: 0.25, bars: "X... X...|...."}
      - &extra {drums: [54, 54, 70, 69, 82], chance: 0.25, bars: ".X.X xxxx XoXoXoXo xoooXoooxoooXooo"}
      - &clap {drums: [39], chance: 0.1, bars: ".X.X ...X ..Xx..X."}
      - {drums: [44], chance: 0.1, bars: ".x.x xxxx"}
      - &toms {drums: [41, 43, 45, 47, 48, 50], chance: 0.12, bars: "......xx ....|......xx .......x ...?..?x"}
  - weight: 1 # punk, metal and four on the snare
    bpm: [110, 200]
    parts:
      - *rock_cymbal
      - {drums: [38, 40], bars: ".X.X .X.X XXXX .x.x.x.x ..X."}
      - {drums: [36], bars: "xxxxxxxx xxxxxxxxxxxxxxxx Xx.xXx.x x.xxx.xxx.xxx.xx x?.xx?.x xxxx"}
      - *crash
  - weight: 0.7 # ballads
    bpm: [60, 110]
    parts:
      - {drums: [42, 42, 51], bars: "xxxxxxxx XxXxXxXx xxxxxxxxxxxxxxxx"}
      - {drums: [38, 40, 37], bars: ".X.X"}
      - {drums: [36], bars: "X..xX..? X...Xx.. X.X."}
      - *extra
  - weight: 0.6 # shuffles with a heavy backbeat
    bpm: [90, 160]
    parts:
      - {drums: [42, 42, 46], bars: "X.xX.xX.xX.x XxxXxxXxxXxx"}
      - {drums: [38, 40], bars: ".X.X"}
      - {drums: [36], bars: "X....xX....? X.?..?X.?..? xxxx"}
      - *crash
funk:
  - weight: 7
    bpm: [84, 124]
    parts:
      - &funk_cymbal
        drums: [42, 42, 42, 42, 42, 42, 42, 51]
        bars: "xxxxxxxx XxXxXxXx xxxxxOxx xoxoxoxoxoxoxoxo xxxxxxxxxxxxxxxx xxxx.xxxxxxx.xxx
               xxxxxxxOxxxxxOxx xxxxxxxxxxO.xxxx x.xxx.xxx.xxx.xx x.x.x.xOx.x.x.x. x.x?x.x?x?x.x?O. xxx.xxx.xxx.xxO."
      - drums: [38, 38, 38, 40]
        bars: "....X..o.o..X... ....X..o.o.oX..o .o..X..o.o..X..? .?..X.?o.?.?X.?? ....X..x.x..X...
               ....X....x....X. ....X..x.x....X. ...x..x..x..X... ....X..x....X..? ....X.....x..x..
               .oo.X..o.oo.Xo.o ....X....x..X..x ....X..x..x.X... ....X..?.?....X.|.?..X..?.?..X..."
      - &funk_kick
        drums: [36]
        bars: "X.x...x...x..x.. X..x..x...x..?.. X.x.......xx.... X..x...?..x..?.. X......x.xx..?..
               X.?x..?.?.x?.??. Xx.x...xx.x..?.. X..x....x.xx..?. X.x....x..x..x.? X..x..x..x.x..?.
               X......xX..x.?.. X.?....x.x...x.? Xx....x..xx....? X.x.......x.....|..xx......x...?."
      - *extra
      - *clap
      - &funk_congas {drums: [62, 63, 64, 56], chance: 0.15, bars: "..?x..?.?.x...??"}
      - *toms
  - weight: 3 # a plain backbeat over a syncopated kick
    bpm: [84, 124]
    parts: [*funk_cymbal, {drums: [38, 40], bars: ".X.X"}, *funk_kick, *extra, *clap, *funk_congas]
jazz:
  - weight: 6
    bpm: [90, 240]
    parts:
      - drums: [51, 51, 51, 51, 59, 49, 57]
        bars: &swing "x..X.xx..X.x x..X.xx..X.x x..X.ox..X.o x..x.xx..x.x x.?X.xx.?X.x x..X.?x..X.x x..x..x..x.x
                      x...x..xx...x..x x..X.xx..X.x|x..X..x..X.x"
      - &pedal {drums: [44, 44, 44, 42], chance: 0.8, bars: ".x.x"}
      - &comping
        drums: [38, 38, 40, 37]
        chance: 0.75
        bars: "..?..?..?..? ..?..?..?..? .....x...... ..x......x.. ...x .o.o .x.x ....??..?.?? .....x..?...|..x.....?..? ...x.......x"
      - &feathered {drums: [36], chance: 0.8, bars: "oooo o.o. x... x.x. x....?..?..? x.......x... o....?o....? ..?..?..?..x"}
      - {drums: [43, 45, 48], chance: 0.08, bars: ".........x.x"}
      - {drums: [70, 69, 82, 54], chance: 0.15, bars: ".x.x xxxx x..X.xx..X.x"}
  - weight: 2.5 # on the hi-hat
    bpm: [90, 220]
    parts:
      - {drums: [42], bars: "O..x.xO..x.x O..x.xO..x.x x..X.xx..X.x O..x.OO..x.O x..x.xx..x.x x.?X.xx.?X.x"}
      - {<<: *pedal, chance: 0.3}
      - *comping
      - *feathered
  - weight: 1 # brushes
    bpm: [60, 200]
    parts: [{drums: [38, 40], bars: *swing}, *pedal, *feathered]
  - weight: 0.7 # quarters on the ride
    bpm: [110, 260]
    parts: [{drums: [51], bars: "xxxx xXxX x.xxx.x?"}, {drums: [44], bars: ".x.x"}, *comping, *feathered]
  - weight: 1 # big band, as drum machines have it: one cymbal, and a firm snare and kick
    bpm: [110, 200]
    parts:
      - {drums: [51, 51, 49, 57], bars: "x..X.xx..X.x x..x.xx..x.x x..x..x..x.x xxxx xxxx"}
      - {drums: [38, 37], bars: ".x.x ...x.....x.? ..?x....?x.."}
      - {drums: [36], bars: "x....xx....x x....xx....? x....?x....x x.......x..?"}
latin:
  - weight: 3 # bossa nova
    bpm: [100, 180]
    parts:
      - {drums: [42, 42, 51, 69, 70], bars: "xxxxxxxx XoxoXoxo"}
      - drums: [37, 37, 37, 37, 75, 38]
        bars: &two_bar_claves "x..x..x.|..x..x.. ..x..x..|x..x..x. x..x..x.|..x.x... ..x.x...|x..x..x. x..x..x. x..x...x|..x.x...
                               x.x..x.x|.x.x.x.. x.x.x..x|.x.x..x."
      - {drums: [36], bars: "X..xX..x X..xX..x X..xX..."}
      - {drums: [44], chance: 0.3, bars: ".x.x"}
      - &congas
        drums: [62, 63, 64, 60, 61]
        chance: 0.3
        bars: "ooXoooxx ..X...xx ..X??.xx ..?x..xx..?x..xx x.xxx.xxx.xxx.xx x.?x.x?.x.?x.x?. XoxoXoXo"
  - weight: 3 # samba, and bossa nova written in sixteenths
    bpm: [70, 135]
    parts:
      - {drums: [42, 42, 51, 69, 70, 82, 38], bars: "XooxXooxXooxXoox xxxxxxxxxxxxxxxx x.xxx.xxx.xxx.xx xxxxxxxx"}
      - drums: [37, 37, 37, 38, 67, 68, 56, 48]
        chance: 0.9
        bars: &claves "x..x..x...x..x.. x..x..x...x.x... ..x.x...x..x..x. x..x...x..x.x... ..x..x..x..x..x. x.x..x.x.x.x.x..
                       x.x.xx.x.x.x.xx. .x.x.x..x.x..x.x x.x..x.x.xx.x.x. ...x..x.....x... x..x..x.x..x..x."
      - {drums: [36], bars: "x..xX..xx..xX..x x..xX..xx..xX..x x..xX...x..xX... xXxX X..xX..x"}
      - {drums: [44], chance: 0.4, bars: ".x.x.x.x"}
      - {drums: [41, 43, 45, 64], chance: 0.3, bars: ".x.x ....x.......x.?. ......x.....x.x."}
      - *congas
  - weight: 3 # mambo, salsa and songo
    bpm: [85, 220]
    parts:
      - drums: [56, 56, 53, 51, 42, 37]
        bars: "x.x.xx.xx.xx.x.x x.xx.x.xx.x.xx.x x.x.xx.x|x.xx.x.x x.x.xxxx|.xxxx.xx x.xxx.xx x.x.x.xxx.xxx.xx xxxx x.xxx.x.x.x.x.x."
      - {drums: [37, 37, 75], chance: 0.45, bars: *claves}
      - {drums: [37, 75], chance: 0.4, bars: *two_bar_claves}
      - {drums: [36], chance: 0.8, bars: "...x..x. x..x..x. ...x..x....x..x. x..x..x.x..x..x. ...x.... x.......x.x...x. x..x.... x..x..?.?..x..x."}
      - {drums: [48, 45, 47, 43, 65, 66], chance: 0.5, bars: "......xx ...x..xx ......xx......xx ......x...?...xx"}
      - {drums: [38], chance: 0.15, bars: "..x..x.x..xx...x ...x..x....x..x."}
      - {<<: *congas, chance: 0.5}
      - {drums: [44], chance: 0.25, bars: ".x.x x.x. xxxx"}
  - weight: 2.5 # cha-cha, rumba and beguine
    bpm: [90, 140]
    parts:
      - {drums: [56, 56, 53, 42, 70, 73], bars: "XXXX XXXX x.xxx.xx xxxxxxxx x.xxx.x.x.x.x.x. XxXxXxXx"}
      - {drums: [37, 37, 75, 38], chance: 0.8, bars: ".x.. ..x...?. .x.x.x.x .x.x..x. x..x..x. x..x..x.|..x.x... .xx.x.x."}
      - {drums: [48, 45, 47, 43, 63, 64], chance: 0.85, bars: "......xx ......xx ...?..xx ....x.xx ....x.x."}
      - {drums: [36], chance: 0.9, bars: "X..xX... X..x..x. X.X. X...X.x. X..xX.x."}
      - {drums: [44, 42], chance: 0.3, bars: ".x.x"}
      - *congas
  - weight: 1 # baião, merengue and calypso
    bpm: [90, 150]
    parts:
      - {drums: [42, 81, 70, 69, 56], bars: "xxxxxxxxxxxxxxxx x.xxx.xxx.xxx.xx xxxxxxxx xxOxxxOxxxOxxxOx"}
      - {drums: [36], bars: "x..x....x..x.... x..x..x.x..x..x. xxxx"}
      - {drums: [37, 38, 48], bars: "...x..x....x..x. ..x...x...x...x. x..x..x.x.x.xxxx ...x..x."}
      - *congas
# Every other style, and what is no groove. Plain backbeats are here too, so that a bare loop is
# not taken for rock with more certainty than it deserves.
other:
  - name: hiphop
    weight: 2
    bpm: [70, 100]
    parts:
      - {drums: [42], bars: "xxxxxxxx xxxxxxxx XoXoXoXo x.x.x.xxx.x.x.x. xxxxxxxO x..x..x..x.xx..x..x..x.x"}
      - {drums: [38, 40, 39, 39], bars: ".X.X"}
      - drums: [36]
        bars: "X......x..x..... X......xx.x..... X.x....x.xx..... X..x....x.x....? X.........x..x.. X......x.x.....x
               X..........x.....x.....? Xx.....x..x....."
  - name: hiphop # trap and dubstep
    weight: 1
    bpm: [120, 160]
    parts:
      - {drums: [42], bars: "xxxxxxxx x.x.x.x.x.x.xxxx x.x?x.x.xxx.x.x? xxxxxxxxxxxx xxxx"}
      - {drums: [39, 39, 38, 40], bars: "..X. ........X.....?."}
      - {drums: [36], bars: "X.....x......... X.........x...?.|..x...x......... X..x..?.......?. X..."}
  - name: reggae # one drop, rockers and steppers
    weight: 3
    bpm: [110, 170]
    parts:
      - drums: [42]
        bars: "xxxxxxxx xxXxxxXx x.xx.xx.xx.x x..x.xx..x.x x.xxx.xx .x.x xxxx ..xx..xx x.?x.xx.?x.O xxxx.xx.xx.x"
      - {drums: [37, 37, 38, 40], bars: "..X. ..X. ....X..? .?..X..? ......X....? ..?...X..?.. ...?X.?."}
      - {drums: [36], bars: "..X. ..X. ..X. X.X. xxxx ?.X."}
      - *toms
  - name: reggae # the same in sixteenths
    weight: 2
    bpm: [60, 100]
    parts:
      - drums: [42]
        bars: "xxxxxxxx xXxXxXxX x.xxx.xxx.xxx.xx xxxxxxxxxxxxxxxx x..x.xx..x.xx..x.xx..x.x x.xx.xx.xx.xx.xx.xx.xx.x .x.x.x.x"
      - {drums: [37, 37, 37, 38], bars: ".X.X .X.X ....X..?.?..X... ...?X.....?.X..?"}
      - {drums: [36], bars: ".X.X .X.X xxxx xxxxxxxx"}
  - name: disco # and house and techno
    weight: 3.5
    bpm: [108, 145]
    parts:
      - drums: [42]
        bars: ".O.O.O.O xOxOxOxO xOxOxOxO xxO.xxO.xxO.xxO. xxOxxxOxxxOxxxOx .x.x.x.x ..xx..xx..xx..xx x.xxx.xxx.xxx.xx xxxxxxxxxxxxxxxx xxxxxxxO"
      - {drums: [39, 39, 38, 38, 40], chance: 0.9, bars: ".X.X .X.X ....X..?....X..?"}
      - {drums: [36], bars: "XXXX XXXX XXXX X...X...X...X..?"}
      - *extra
      - *clap
      - *funk_congas
  - name: breakbeat
    weight: 0.7
    bpm: [150, 180]
    parts:
      - {drums: [42, 51], bars: "xxxxxxxx xxxxxxxxxxxxxxxx"}
      - {drums: [38, 40], bars: ".X.X ....X..o.o..X... ....X.....X....."}
      - {drums: [36], bars: "X....x.. X.x.......xx.... X.....x........."}
  - name: ska # and polka and two-beat
    weight: 1.5
    bpm: [100, 190]
    parts:
      - {drums: [42, 46], chance: 0.9, bars: ".x.x.x.x .O.O.O.O xXxXxXxX xxxx ..x..x..x..x .x.x"}
      - {drums: [38, 37], bars: ".x.x.x.x .x.x.x.x ..x...x...x...xx .X.X"}
      - {drums: [36], bars: "xxxx xxxx .x.x x.x."}
  - name: march # and tango, paso doble and the train beat
    weight: 2.5
    bpm: [85, 150]
    parts:
      - drums: [38, 38, 40]
        bars: "x.xxx.xxx.xxx.xx X.xxX.x.X.xxX.x. x...x.xxx.x.x... xxxxx.x.x.xxx... X.X.X.XX X.X.XxX. x.xxx.x. x.xx.xxxxx.. XoooXoooXoXoXooo
               ooXoooXoooXoooXo ooXoooXo x...x...x...xxxx X..xX.X. x.?xx.?xx.?xx.?x .xx..x.x"
      - {drums: [36], chance: 0.9, bars: "x.x. xxxx xxxx x... x..xx.x."}
      - {drums: [44, 42, 49, 57], chance: 0.45, bars: ".x.x xxxx x.x. .x.x.x.x .......O"}
  - name: blues # and boogie and slow twelve-eight
    weight: 2
    bpm: [50, 140]
    parts:
      - {drums: [42, 42, 51], bars: "xxxxxxxxxxxx XxxXxxXxxXxx x.xx.xx.xx.x x.xx.xx.xx.x x..x.xx..x.x"}
      - {drums: [38, 38, 37], bars: ".X.X .X.X o.oX.oo.oX.o ..xX....xX.. ...X....?X.?"}
      - {drums: [36], bars: "x....xx....x x.x. xxxx x.?..xx.?..?"}
      - {drums: [44], chance: 0.25, bars: ".x.x"}
  - name: pop # and country, soul and twist
    weight: 3
    bpm: [65, 150]
    parts:
      - {drums: [42, 42, 42, 51, 54, 69], bars: "xxxxxxxx xxxxxxxx xxxxxxxO xxxx xxxxxxxxxxxxxxxx x.xxx.xxx.xxx.xx x.x?x.x?x.x?x.O."}
      - {drums: [38, 38, 40, 37, 37, 39], bars: ".X.X .X.X .X.X .X.X ..Xx..X. XXXX ...X ....X..?....X..?"}
      - {drums: [36], bars: "X.X. X..xX... X..xX..x X?.?X?.? X..x.... X.?x...?X.?..?.? X..x..x.X.?..... X..x.x.?"}
      - *extra
      - *clap
  - name: afrobeat
    weight: 0.7
    bpm: [90, 130]
    parts:
      - {drums: [42], bars: "x.xxx.xxx.xxx.xx x.xxx.xxx.xxx.xO .xx..xx..xx..xx."}
      - {drums: [38, 37], bars: ".o..o..x.o..xo.. ...x..x..x..x..x .x..x...xx..x..."}
      - {drums: [36], bars: "xx......x.x..... x..x......x..... x..x..x........."}
  - name: neworleans
    weight: 0.7
    bpm: [80, 125]
    parts:
      - {drums: [38], bars: "XooXooXoooXoXooo XooXooXoXooXooXo ooXoXoooXooXooXo XooXooXoooooXoXo"}
      - {drums: [36], bars: "x..x..x...x.x... x.....x.x...x... x..x....x..x..x."}
      - {drums: [44], chance: 0.7, bars: ".x.x.x.x .x.x"}
  - name: metronome
    weight: 1.5
    bpm: [50, 200]
    parts:
      - {drums: &anything [33, 34, 36, 37, 38, 39, 42, 44, 45, 49, 54, 56, 60, 75, 76, 77], bars: "xxxx Xxxx .xxx xxxxxxxx x... x.x. x...|....|....|...."}
      - {drums: *anything, chance: 0.4, bars: "X..."}
  - name: metronome # with another sound on the downbeat
    weight: 1.5
    bpm: [50, 200]
    parts:
      - {drums: [33, 37, 56, 60, 61, 75, 76, 77, 77], bars: ".xxx .XXX xxxx"}
      - {drums: [34, 37, 56, 75, 76, 76], bars: "X... x..."}
  - name: scattered hits
    weight: 0.7
    bpm: [50, 200]
    parts:
      - &scattered {drums: [36, 38, 41, 43, 45, 47, 48, 49, 50, 57], chance: 0.7, bars: "????????????????|????????????????|????????????????|???????????????? ????|????|????|???? ????????????|????????????"}
      - *scattered
      - *scattered
