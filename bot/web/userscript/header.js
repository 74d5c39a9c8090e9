// ==UserScript==
// @name         Retitle
// @namespace    retitle
// @version      1.{release}
// @description  Shows the edit that you accepted in Retitle, and fills it in on one key. You press Save.
// @match        https://*.stackoverflow.com/posts/*/edit*
// @match        https://*.stackexchange.com/posts/*/edit*
// @match        https://*.superuser.com/posts/*/edit*
// @match        https://*.serverfault.com/posts/*/edit*
// @match        https://*.askubuntu.com/posts/*/edit*
// @match        https://*.stackapps.com/posts/*/edit*
// @match        https://*.mathoverflow.net/posts/*/edit*
// @grant        none
// @noframes
// @run-at       document-idle
// ==/UserScript==
