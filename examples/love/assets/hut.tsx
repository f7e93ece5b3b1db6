<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="hut" tilewidth="48" tileheight="48" tilecount="1" columns="1" objectalignment="bottom">
 <image source="hut.png" width="48" height="48"/>
 <tile id="0" type="hut"/>
</tileset>
